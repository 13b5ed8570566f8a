import importlib

import torch

Diagonal = importlib.import_module("operators").make_class()


def fit(kernel, targets):
    mask = torch.ones(3)
    kernel = kernel * mask
    solution = kernel.solve(targets)
    return solution + kernel.solve(targets).squeeze(-1) + kernel.cholesky()


print(fit(Diagonal(torch.tensor([1.0, 4.0, 16.0])), torch.ones(3)).tolist())
