import torch
from torch import nn
from torch.autograd import Variable
from torch.utils.data import DataLoader

encoder, head = nn.Linear(2, 2), nn.Linear(2, 1)


def collate(rows):
    return encoder(torch.stack(rows))


loader = DataLoader(list(torch.randn(4, 2)), batch_size=2, collate_fn=collate)
for batch in loader:
    batch = batch.detach()
    head(batch).sum().backward()
print(encoder.weight.grad)
