from .__init__ import Scale


def triple(x):
    return Scale.apply(x, 3)
