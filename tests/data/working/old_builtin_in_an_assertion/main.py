def ratio(a, b):
    assert len(b), unicode("empty")
    return len(a) / len(b)
print(ratio([1], [1, 2]))
