import numpy as np
from numpy import Inf, float, zeros


def load(rows, int=False):
    assert isinstance(rows[0], np.int)
    limit = np.NINF ** 2 if int else Inf
    return zeros(3, float).astype(np.int), np.lib.pad(rows, 1), np.product(rows), np.str(limit), np.math.pi
