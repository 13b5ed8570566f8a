"""Functions with one fault each, and look-alikes without. It runs on every PyTorch, from Python 2.7 on.

A comment `# Name: cause` marks the line at which `trace` must report that Function.
"""

import torch
from torch import nn
from torch.autograd import Function
from torch.autograd.function import once_differentiable
from torch.utils.checkpoint import checkpoint


def leaf(size=3):
    return torch.linspace(0.5, 2.0, size + 1)[:size].clone().requires_grad_()


def doubling(name):
    def forward(ctx, x):
        return x * 2

    def backward(ctx, grad):
        return grad * 2

    members = {"forward": staticmethod(forward), "backward": staticmethod(backward), "__module__": __name__}
    return type(Function)(name, (Function,), members)


def learn(value):
    (value * leaf(1)).sum().backward()


learn(doubling("Data").apply(leaf().data))  # Data: input-cut-off
learn(doubling("Derived").apply(leaf().data * 3))  # Derived: input-cut-off
source = leaf()
cut = source.detach()  # Detached: input-cut-off
learn(doubling("Detached").apply(cut.view(-1)))
learn(doubling("Constant").apply(torch.ones(3)))  # Constant: no-input-needs-gradient
result = doubling("Unused").apply(leaf())  # Unused: result-unused
learn(result.detach())
learn(doubling("Direct").forward(None, leaf()))  # Direct: direct-forward-call

with torch.no_grad():
    doubling("Evaluated").apply(leaf())
OnDataToo = doubling("OnDataToo")
batch = OnDataToo.apply(torch.ones(3))
learn(OnDataToo.apply(leaf() * batch))
Checkpointed = doubling("Checkpointed")
options = {"use_reentrant": True} if hasattr(torch, "compile") else {}
learn(checkpoint(lambda x: Checkpointed.apply(x), leaf(), **options))
torch.autograd.grad(doubling("ThroughGrad").apply(source).sum(), source)


class Scale(Function):
    @staticmethod
    def forward(ctx, x, weight):
        ctx.save_for_backward(x, weight)
        return x * weight

    @staticmethod
    def backward(ctx, grad):
        x, weight = ctx.saved_tensors
        return grad * weight, grad * x if ctx.needs_input_grad[1] else None


class Target(Scale):
    pass


learn(Scale.apply(leaf(), leaf().data))  # Scale: input-cut-off
shared = leaf()
learn(Target.apply(shared, (shared * 2).data))


class Mask(Function):
    @staticmethod
    def forward(ctx, x):
        return x > 1

    @staticmethod
    def backward(ctx, grad):
        return grad


if hasattr(torch, "compile"):  # old releases let a mask need a gradient
    learn(Mask.apply(leaf()).float())  # Mask: result-not-differentiable


class Layer(nn.Module):
    def forward(self, x):
        return x.sign()

    def backward(self, grad_output):  # Layer: backward-on-module
        return grad_output


class Flow(nn.Module):
    def forward(self, x):
        return x * 2

    def backward(self, z):
        return z / 2


class ByHand(nn.Module):
    def forward(self, x):
        return x * 2

    def backward(self, grad):
        return grad * 2


learn(Layer()(leaf()) + Flow()(leaf()) + ByHand()(leaf()))
ByHand().backward(torch.ones(3))


class ThroughNumpy(Function):
    @staticmethod
    def forward(ctx, x):
        return x * 1.0

    @staticmethod
    @once_differentiable
    def backward(ctx, grad):
        values = grad.numpy()
        values[4321] = 0  # ThroughNumpy: edited-gradient
        return grad


learn(ThroughNumpy.apply(leaf(100000)) ** 2)


class Sometimes(Function):
    @staticmethod
    def forward(ctx, x):
        return x * 1.0

    @staticmethod
    def backward(ctx, grad):
        if grad.max() > 60:
            grad.data.clamp_(max=60)  # Sometimes: edited-gradient
        return grad


for step in range(50):
    learn(Sometimes.apply(leaf()) ** 2 * step)


class Unmarked(Function):
    @staticmethod
    def forward(ctx, x, running):
        running += 1
        x.data.mul_(2)  # Unmarked: edited-input
        return x.clone()

    @staticmethod
    def backward(ctx, grad):
        return grad * 2, None


class Marked(Function):
    @staticmethod
    def forward(ctx, x, running):
        running += 1
        x.mul_(2)
        ctx.mark_dirty(x)
        return x

    @staticmethod
    def backward(ctx, grad):
        return grad * 2, None


learn(Unmarked.apply(leaf() + 1, torch.zeros(1)) + Marked.apply(leaf() + 1, torch.zeros(1)))


class Root(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x.sqrt()

    @staticmethod
    def backward(ctx, grad):
        (x,) = ctx.saved_tensors
        return grad / (2 * x.sqrt())  # Root: not-finite


learn(Root.apply(leaf() - 0.5))
learn(doubling("PassesNanOn").apply(leaf()) * float("nan"))
doubling("AfterTheLastPass").apply(leaf())
