import torch
from spectra import Operator


def spectrum(gram):
    return torch.view_as_real(torch.linalg.eigvals(gram)), Operator().eig()[0]
