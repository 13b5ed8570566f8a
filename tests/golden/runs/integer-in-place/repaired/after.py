import torch

state = {"weight": torch.tensor([3.0]), "count": torch.tensor([-7])}
for key in state:
    state[key].copy_(state[key].double() / 2)
assert (state["weight"].item(), state["count"].item()) == (1.5, -3)
for value in state.values():
    value.mul_(value.new_tensor(2.5))
assert (state["weight"].item(), state["count"].item()) == (3.75, -6)
