import json
import math

import torch

from rates import decay

x = torch.ones(5)
count = 7
count /= 2
print json.dumps([
    [(x * (x.size(0) / 2)).tolist(), (x / 2).tolist(), count, math.ceil(len(x) / 2), decay(5)],
    [math.floor(3.5) / 2, round(2.6) / 2, float(count) / 2, int(count / 2), 8 / 2],
])
