import torch

total = torch.ones(3).sum()
assert total[-1] == 3
assert len(total) == 1
assert total.size(0) == 1
assert total.shape[0] == 1
for part in total:
    assert part == 3
assert torch.cat([total, torch.ones(2)], 0).tolist() == [3, 1, 1]
