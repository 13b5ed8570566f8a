import json

import torch


def count(grid):
    visits, state = {}, torch.LongTensor([1, 2])
    key = (state[0].item(), state[1].item())
    visits[key] = 1
    place = (state[1], state[0])
    curves = dict(norm=[])
    curves["norm"].append(torch.norm(grid).item())
    return torch.zeros(3, 3)[place], json.dumps(curves)
