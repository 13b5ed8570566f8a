import torch
from torch.optim import lr_scheduler


def build(o, kind):
    return getattr(lr_scheduler, kind)(o, step_size=1, gamma=0.5)


w = torch.nn.Parameter(torch.ones(1))
o = torch.optim.SGD([w], 1.0)
s = build(o, "StepLR")
for e in range(3):
    s.step()
    o.zero_grad()
    w.sum().backward()
    o.step()
    print(w.item())
