import torch
from dataclasses import dataclass
from types import SimpleNamespace
import yaml
def keep(entry):
    return not entry.volatile
def update(p, spec):
    if spec.volatile:
        return p.detach()
    return p
specs = [SimpleNamespace(**d) for d in yaml.safe_load("[{name: a, volatile: true}, {name: b, volatile: false}]")]
ps = [torch.ones(2, requires_grad=True) for _ in specs]
sum(update(p, s).sum() for p, s in zip(ps, specs)).backward()
print([p.grad for p in ps], [s.name for s in specs if keep(s)])
