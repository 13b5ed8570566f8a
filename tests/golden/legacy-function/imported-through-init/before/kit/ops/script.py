from __init__ import Scale


def triple(x):
    return Scale(3)(x)
