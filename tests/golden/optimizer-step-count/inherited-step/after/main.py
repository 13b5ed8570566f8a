from torch import optim
import torch


class SharedAdam(optim.Adam):
    def prepare(self, p):
        state = self.state[p]
        state["step"] = torch.tensor(0.0)

    def step(self):
        return super().step()
