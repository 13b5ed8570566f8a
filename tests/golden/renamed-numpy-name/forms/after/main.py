import numpy as np
from numpy import inf, zeros
import builtins
import math


def load(rows, int=False):
    assert isinstance(rows[0], builtins.int)
    limit = (-np.inf) ** 2 if int else inf
    return zeros(3, float).astype(np.int_), np.pad(rows, 1), np.prod(rows), str(limit), math.pi
