import torch
from torch import nn


class Layer(nn.Sequential):
    def __init__(self):
        super(Layer, self).__init__()
        self.add_module("norm.1", nn.BatchNorm2d(3))


def pretrained(path):
    model = Layer()
    state = model.state_dict()
    state.update({key: value for key, value in torch.load(path).items() if key in state})
    model.load_state_dict(state)
    return model
