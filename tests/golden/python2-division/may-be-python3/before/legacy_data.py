import cPickle

names = []
