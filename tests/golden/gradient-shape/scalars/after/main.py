import torch
from torch.testing import assert_close

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


one = torch.FloatTensor([1])
mone = one * -1
loss = x.mean()
loss.backward(mone.view_as(loss))
x.sum().backward(gradient=one.squeeze())
slope, = torch.autograd.grad([x.sum()], x, grad_outputs=[torch.ones(1).squeeze()])
assert_close(x.grad, 0.75 * slope)
