#!/usr/bin/env python2
import cPickle
print "converted"
