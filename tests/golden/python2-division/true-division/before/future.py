from __future__ import division

ratio = len(xrange(3)) / 2
