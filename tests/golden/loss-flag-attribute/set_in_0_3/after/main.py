import torch

criterion = torch.nn.BCELoss()
criterion.reduction = "sum"
