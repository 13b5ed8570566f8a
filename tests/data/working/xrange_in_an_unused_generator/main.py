def batches(n):
    for i in xrange(n):
        yield i
spare = batches(3)
print(len([1]) / 2)
