import torch

path = torch.LongTensor(5, 8)
for step in range(5):
    pointer = torch.gather(table, 1, pointer.view(8, 1))
    path[step] = pointer.data.reshape(-1)
