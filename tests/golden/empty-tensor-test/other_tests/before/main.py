import torch


class Memory:
    def size(self):
        return 0


x = torch.ones(2)
if Memory().size() or x.size(0) or x.dim() == 1:
    print(x.size())
if x.dim() == 0 or x.numel() == 0:
    pass
