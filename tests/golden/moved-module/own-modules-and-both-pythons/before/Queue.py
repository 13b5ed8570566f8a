class Queue(object):
    pass
