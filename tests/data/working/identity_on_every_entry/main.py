import torch
from torch.autograd import Function
from torch.autograd import Variable
import json
class Id(Function):
    @staticmethod
    def forward(ctx, v):
        return v
    @staticmethod
    def backward(ctx, g):
        return g
outs = dict(json.loads('{"step": 3}'), y=Variable(torch.ones(1)))
print({k: Id.apply(v) for k, v in outs.items()})
