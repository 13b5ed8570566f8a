import torch

total = torch.ones(3).sum()
assert torch.atleast_1d(total)[-1] == 3
assert len(torch.atleast_1d(total)) == 1
assert torch.atleast_1d(total).size(0) == 1
assert torch.atleast_1d(total).shape[0] == 1
for part in torch.atleast_1d(total):
    assert part == 3
assert torch.hstack([total, torch.ones(2)]).tolist() == [3, 1, 1]
