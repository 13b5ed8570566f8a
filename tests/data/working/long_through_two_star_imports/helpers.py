from numpy import *
def reduce(xs): return len(xs)
