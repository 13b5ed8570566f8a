import torch

rows = torch.nn.Embedding(4, 2).cuda()


def embed(scores):
    return rows(torch.argmax(scores, 1) / 3)
