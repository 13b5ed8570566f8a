def total(packed):
    data, sizes = packed
    return data.sum()


def same(value):
    return value
