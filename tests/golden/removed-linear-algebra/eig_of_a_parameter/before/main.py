import torch
from spectra import Operator


def spectrum(gram):
    return gram.eig()[0], Operator().eig()[0]
