import torch
from torch import nn
from torch._thnn import type2backend
from torch.utils.ffi import _wrap_function
from torchvision.models.resnet import ResNet, model_urls


class Policy(nn.Module):
    def forward(self, x, action, reward):
        action.reinforce(reward)
        spectrum = torch.rfft(x, 1) + torch.fft(x, 1) + torch.ones(2, 2).ifft(1)
        return self._backend.Linear()(spectrum), type2backend[x.type()], _wrap_function, model_urls
