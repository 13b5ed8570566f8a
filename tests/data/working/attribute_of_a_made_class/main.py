import torch
class Base:
    step = 1
    def grid(self):
        t = torch.arange(0, 2, self.step)
        t /= 2
        return t
Fine = type("Fine", (Base,), {"step": 0.5})
print(Fine().grid().tolist())
