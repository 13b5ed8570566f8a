import torch
from torch import nn

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Cell(nn.Module):
    def __init__(self):
        super().__init__()
        self.table = nn.Embedding(2, 2)
        self.gates = nn.Parameter(torch.zeros(4))
        self.reset()

    def reset(self):
        with torch.no_grad():
            self.table.weight[0] = 0
            self.gates[1:3].fill_(1)


cell = Cell()
x.sum().backward()
with torch.no_grad():
    x -= 0.5 * x.grad
for parameter in cell.parameters():
    with torch.no_grad():
        parameter.view(-1)[0] += 2
assert cell.gates.tolist() == [2, 1, 1, 0] and cell.gates.is_leaf and x.tolist() == [[0, -2.5], [0.5, 2.5]]
