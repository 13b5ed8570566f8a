import torch
from torch import nn


class Words(nn.Module):
    def __init__(self, vectors, freeze):
        super().__init__()
        self.table = nn.Embedding.from_pretrained(vectors, freeze=freeze)
        self.table.weight[0] = 0


words = Words(torch.ones(2, 2), False)
