import torch

turned = torch.arange(6).view(2, 3).t()
assert turned.view(-1).tolist() == [0, 3, 1, 4, 2, 5]
flat = (
    turned
    .view_as(torch.ones(6))
)
