import json

import torch
from torch.autograd.function import InplaceFunction


class Double(InplaceFunction):
	def forward(self, x):
		if self.inplace:
			self.mark_dirty(x)
			return x.mul_(2)
		return x * 2

	def backward(self, grad):
		return grad * 5


x = torch.tensor([1.0, 2.0], requires_grad=True)
hidden = Double()(x)
Double(inplace=True)(hidden)
hidden.sum().backward()
print(json.dumps([hidden.tolist(), x.grad.tolist()]))
