import numpy as np
import torch


def old_div(a, b):
    """`/` as in Python 2, which rounded down between integers."""
    import numbers
    import operator

    is_whole = isinstance(a, numbers.Integral) and isinstance(b, numbers.Integral)
    return a // b if is_whole else operator.truediv(a, b)


width = 7
half = old_div(width, 2)
assert torch.zeros(half, 2).shape == (3, 2)
assert torch.zeros(width // 2, 1).shape == (3, 1)
assert [1, 2, 3, 4][: width // 4 * 2] == [1, 2]
assert len(np.zeros(int(width * 0.5))) == 3
