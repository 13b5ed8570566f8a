import itertools

first, = itertools.starmap(map, [(abs, [1])])
len(first)
