from torch import optim


class SharedAdam(optim.Adam):
    def prepare(self, p):
        state = self.state[p]
        state["step"] = 0

    def step(self):
        return super().step()
