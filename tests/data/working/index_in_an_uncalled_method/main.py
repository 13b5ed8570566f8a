import torch
class Grid:
    def __init__(self):
        self.row = torch.tensor([1, 3]) / 2
    def centre(self):
        return self.row
    def pick(self):
        return torch.ones(4)[self.row]
print(Grid().centre().tolist())
