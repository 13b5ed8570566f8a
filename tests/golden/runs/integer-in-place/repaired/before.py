import torch

state = {"weight": torch.tensor([3.0]), "count": torch.tensor([-7])}
for key in state:
    state[key] /= 2
assert (state["weight"].item(), state["count"].item()) == (1.5, -3)
for value in state.values():
    value.mul_(2.5)
assert (state["weight"].item(), state["count"].item()) == (3.75, -6)
