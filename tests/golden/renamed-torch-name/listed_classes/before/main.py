import torch

SKIPPED = {torch.nn.NLLLoss2d, torch.nn.Container}
