from scaling_kit.ops import Scale


def triple(x):
    return Scale(3)(x)
