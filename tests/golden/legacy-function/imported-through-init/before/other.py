import kit.ops.__init__ as ops


def triple(x):
    return ops.Scale(3)(x)
