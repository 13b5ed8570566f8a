import torch

criterion = torch.nn.BCELoss()
criterion.size_average = False
