import functools
def add(totals, v):
    totals[0] += v
def mean():
    totals = [0, 2]
    hook = functools.partial(add, totals)
    hook(0.5)
    return totals[0] / totals[1]
print(mean())
