def ratio(a, b):
    return len(a) / len(b)
    for i in xrange(3):
        pass
print(ratio([1], [1, 2]))
