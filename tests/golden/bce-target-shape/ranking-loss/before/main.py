import torch

criterion = torch.nn.MarginRankingLoss()
criterion(torch.ones(2), torch.zeros(2), torch.ones(2))
criterion(torch.ones(2, 1), torch.zeros(2, 1), torch.ones(2))
