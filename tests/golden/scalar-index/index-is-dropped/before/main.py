import torch
import torch.nn.functional as F


def step(output, target):
    loss = F.mse_loss(output, target)
    loss = loss[0]
    loss.backward()


def embed(table, scores):
    _, best = torch.rand(4).max(0)
    word = best[0]
    return table(word) if word > 0 else None
