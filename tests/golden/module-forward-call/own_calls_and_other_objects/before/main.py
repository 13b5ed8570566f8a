from torch import nn


class Net(nn.Linear):
    def forward(self, x):
        return super().forward(x) + nn.Linear.forward(self, x)

    def twice(self, x):
        return self.forward(x) + Net.forward(self, x)


class Logged(nn.Module):
    def __call__(self, x):
        print(x)
        return super().__call__(x)


class PriorBox:
    def forward(self):
        return []


net = Net(2, 2)


def again(module, inputs, output):
    return net.forward(output)


def run(x, unknown):
    net.register_forward_hook(again)
    return PriorBox().forward(), Logged().forward(x), unknown.forward(x)
