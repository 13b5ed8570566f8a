import torch
from torch.autograd import Function
class Dice(Function):
    def forward(self, input, target):
        self.save_for_backward(input, target)
        self.inter = torch.dot(input.view(-1), target.view(-1))
        self.union = input.sum() + target.sum() + 1e-4
        return (2 * self.inter + 1e-4) / self.union
    def backward(self, g):
        input, target = self.saved_variables
        gi = None
        if self.needs_input_grad[0]:
            gi = g * 2 * (target * self.union - self.inter) / (self.union * self.union)
        return gi, None
def metric(p, t):
    return sum(Dice().forward(a, b) for a, b in zip(p, t)) / len(p)
torch.manual_seed(0)
p = torch.rand(2, 4, requires_grad=True); t = (torch.rand(2, 4) > 0.5).float()
print(metric(p.detach(), t))
Dice.apply(p, t).backward(); print(p.grad)
