import numpy as np
import torch
from cvxopt import lapack


class Kernel:
    def potrf(self):
        return self


def solve(problem, kernel, a, b):
    lapack.gesv(a, b)
    problem.solve(torch.ones(2))
    kernel.potrf()
    if not hasattr(torch, 'linalg'):
        return torch.solve(b, a)[0]
    return np.linalg.eig(a), torch.linalg.solve(a, b)
