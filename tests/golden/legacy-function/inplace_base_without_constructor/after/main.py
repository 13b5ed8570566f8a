import json

import torch
from torch.autograd.function import InplaceFunction


class Double:
	def __init__(self, inplace=False):
		self.inplace = inplace

	def __call__(self, *inputs):
		return _DoubleFunction.apply(*inputs, self)

	def forward(self, ctx, x):
		if self.inplace:
			ctx.mark_dirty(x)
			return x.mul_(2)
		return x * 2

	def backward(self, grad):
		return grad * 5


class _DoubleFunction(InplaceFunction):
	@staticmethod
	def forward(ctx, *args):
		*inputs, ctx.op = args
		return ctx.op.forward(ctx, *inputs)

	@staticmethod
	def backward(ctx, *grad_outputs):
		grads = ctx.op.backward(*grad_outputs)
		return (*grads, None) if isinstance(grads, tuple) else (grads, None)


x = torch.tensor([1.0, 2.0], requires_grad=True)
hidden = Double()(x)
Double(inplace=True)(hidden)
hidden.sum().backward()
print(json.dumps([hidden.tolist(), x.grad.tolist()]))
