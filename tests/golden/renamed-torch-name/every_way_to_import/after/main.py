import torch
import torch.nn.init as weight_init
from functorch import make_fx
from torch.func import grad, vmap
from collections import abc as container_abcs
from torch.nn.init import kaiming_normal_, orthogonal_ as ortho, uniform_ as uniform

from common import clip_grad_norm


def reset(layer, uniform_):
    weight_init.xavier_normal_(layer.weight)
    kaiming_normal_(layer.weight)
    ortho(layer.weight)
    uniform(layer.bias, *uniform_)
    clip_grad_norm(layer.parameters(), 1)
    return torch.nn.NLLLoss()


def is_leaf(x):
    return isinstance(x, (int, (str, bytes))) or not isinstance(x, container_abcs.Sequence)
