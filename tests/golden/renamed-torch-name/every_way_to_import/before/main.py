import torch
import torch.nn.init as weight_init
from functorch import grad, make_fx, vmap
from torch._six import container_abcs, int_classes, string_classes
from torch.nn.init import kaiming_normal, orthogonal as ortho, uniform

from common import clip_grad_norm


def reset(layer, uniform_):
    weight_init.xavier_normal(layer.weight)
    kaiming_normal(layer.weight)
    ortho(layer.weight)
    uniform(layer.bias, *uniform_)
    clip_grad_norm(layer.parameters(), 1)
    return torch.nn.NLLLoss2d()


def is_leaf(x):
    return isinstance(x, (int_classes, string_classes)) or not isinstance(x, container_abcs.Sequence)
