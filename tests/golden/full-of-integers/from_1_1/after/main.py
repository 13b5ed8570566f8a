import torch

best = torch.full((3,), -1.0)
best[0] = 0.75
stays = torch.full((3,), 1).long(), torch.full((3,), 0.5), torch.full((3,), 1, dtype=torch.long)
