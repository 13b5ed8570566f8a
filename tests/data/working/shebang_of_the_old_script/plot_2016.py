#!/usr/bin/env python2
from stats import share
print "share", share([1, 0])
