def debug(extra):
    for e in extra:
        for i in xrange(e):
            print(i)
debug([])
print(len([1, 2, 3]) / 2)
