import torch, numpy as np


class Meter:
    def __init__(self):
        self.vals = []

    def add(self, v):
        self.vals.append(v)

    def mean(self):
        return np.mean(self.vals)


m = Meter()
m.add(1.0)
state = {"epoch": 1}
state.update({"best": m.mean()})
torch.save(state, "c")
print(torch.load("c")["epoch"])
