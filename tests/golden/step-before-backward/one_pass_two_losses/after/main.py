import torch
from torch import nn

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


def network():
    net = nn.Sequential(nn.Linear(2, 2), nn.Tanh(), nn.Linear(2, 2))
    for parameter in net.parameters():
        nn.init.constant_(parameter, 0.3)
    return net

def train(generator, critic, optimizer):
    with torch.autograd.graph.saved_tensors_hooks(torch.detach, torch.detach):
        score = critic(generator(x))
    score.pow(2).mean().backward(retain_graph=True)
    optimizer.step()
    (1 - score).mean().backward()


class Model:
    def __init__(self):
        self.critic = network()
        self.optimizer = torch.optim.SGD(self.critic.parameters(), 0.1)

    def forward(self):
        with torch.autograd.graph.saved_tensors_hooks(torch.detach, torch.detach):
            self.score = self.critic(x).mean()

    def second_pass(self):
        self.score.backward()

    def optimize(self):
        self.forward()
        self.score.backward(retain_graph=True)
        self.optimizer.step()
        self.second_pass()


G, D = network(), network().float()
train(G, D, torch.optim.SGD([{"params": D.parameters()}], 0.1))
Model().optimize()
cell, state = network(), torch.zeros(2, 2)
stepper = torch.optim.SGD(cell.parameters(), 0.1)
for turn in range(3):
    with torch.autograd.graph.saved_tensors_hooks(torch.detach, torch.detach):
        state = cell(state + x)
    state.sum().backward(retain_graph=True)
    stepper.step()
# As PyTorch 1.0.1 computes it.
assert abs(x.grad.sum().item() - 2.10894) < 1e-4
