import torch
from torch import nn
from torch._thnn import type2backend
from torch.utils.ffi import _wrap_function
from torchvision.models.resnet import ResNet, model_urls


def _rfft(input, signal_ndim, normalized=False, onesided=True):
    """The Fourier transform of real data, with real and imaginary parts on the last axis."""
    transform = torch.fft.rfftn if onesided else torch.fft.fftn
    axes = tuple(range(-signal_ndim, 0))
    return torch.view_as_real(transform(input, dim=axes, norm="ortho" if normalized else None))


def _fft(input, signal_ndim, normalized=False):
    """The Fourier transform, with real and imaginary parts on the last axis."""
    signal = torch.view_as_complex(input.contiguous())
    axes = tuple(range(-signal_ndim, 0))
    return torch.view_as_real(torch.fft.fftn(signal, dim=axes, norm="ortho" if normalized else None))


def _ifft(input, signal_ndim, normalized=False):
    """The inverse Fourier transform, with real and imaginary parts on the last axis."""
    signal = torch.view_as_complex(input.contiguous())
    axes = tuple(range(-signal_ndim, 0))
    return torch.view_as_real(torch.fft.ifftn(signal, dim=axes, norm="ortho" if normalized else None))


class Policy(nn.Module):
    def forward(self, x, action, reward):
        action.reinforce(reward)
        spectrum = _rfft(x, 1) + _fft(x, 1) + _ifft(torch.ones(2, 2), 1)
        return self._backend.Linear()(spectrum), type2backend[x.type()], _wrap_function, model_urls
