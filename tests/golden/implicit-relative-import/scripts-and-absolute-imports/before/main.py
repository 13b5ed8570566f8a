from nets import absolute, both, report

steps = xrange(3)
