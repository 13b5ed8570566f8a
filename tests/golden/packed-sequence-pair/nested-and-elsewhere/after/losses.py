def total(packed):
    data, sizes = packed[:2]
    return data.sum()


def same(value):
    return value
