import torch


def is_result(variable):
    return torch.is_tensor(variable) and variable.grad_fn is not None
