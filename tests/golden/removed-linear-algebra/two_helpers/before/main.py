from torch import potrf, potrs


def solve(b, a):
    return potrs(b, potrf(a))
