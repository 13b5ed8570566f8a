import torch


def step(group, state):
    for p in group['params']:
        d_p = p.grad.data
        d_p = d_p.add(p.data, alpha=group['decay'])
        state['square'].mul_(0.9).addcmul_(d_p, d_p, value=1 - 0.9)
        p.data.add_(d_p, alpha=-group['lr'])
        p.data = p.data.add(state['momentum'], alpha=-group['lr'])
        torch.add(p.data, d_p, alpha=2, out=p.data)
        p.data.add_(torch.rand(1).item(), torch.randn_like(p))


def linear(x, weight, bias):
    return torch.addmm(bias, x, weight, beta=1, alpha=0.5)
