import torch
import json
from dataclasses import dataclass
@dataclass
class C:
    n: int = 4
    rate: int = 2
c = C(**json.loads('{"n": 2.5}'))
t = torch.arange(c.n); t /= c.rate; print(t.tolist())
