import torch

rows = torch.nn.Embedding(4, 2).cuda()


def embed(scores):
    return rows(torch.div(torch.argmax(scores, 1), 3, rounding_mode="trunc"))
