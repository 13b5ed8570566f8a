import json

import torch
from torch.autograd.function import InplaceFunction


class _Adapter(torch.autograd.Function):
	@staticmethod
	def forward(ctx, *args):
		*inputs, ctx.op = args
		return ctx.op.forward(ctx, *inputs)

	@staticmethod
	def backward(ctx, *grad_outputs):
		grads = ctx.op.backward(ctx, *grad_outputs)
		return (*grads, None) if isinstance(grads, tuple) else (grads, None)


class _CallableFunction:
	"""Calling an instance runs its `forward` and `backward` as an autograd Function."""

	def __call__(self, *inputs):
		return _Adapter.apply(*inputs, self)


class Double(_CallableFunction):
	def __init__(self, inplace=False):
		self.inplace = inplace

	def forward(self, ctx, x):
		if self.inplace:
			ctx.mark_dirty(x)
			return x.mul_(2)
		return x * 2

	def backward(self, ctx, grad):
		return grad * 5


x = torch.tensor([1.0, 2.0], requires_grad=True)
hidden = Double()(x)
Double(inplace=True)(hidden)
hidden.sum().backward()
print(json.dumps([hidden.tolist(), x.grad.tolist()]))
