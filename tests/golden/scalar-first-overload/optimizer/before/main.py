import torch


def step(group, state):
    for p in group['params']:
        d_p = p.grad.data
        d_p = d_p.add(group['decay'], p.data)
        state['square'].mul_(0.9).addcmul_(1 - 0.9, d_p, d_p)
        p.data.add_(-group['lr'], d_p)
        p.data = p.data.add(-group['lr'], state['momentum'])
        torch.add(p.data, 2, d_p, out=p.data)
        p.data.add_(torch.rand(1).item(), torch.randn_like(p))


def linear(x, weight, bias):
    return torch.addmm(1, bias, 0.5, x, weight)
