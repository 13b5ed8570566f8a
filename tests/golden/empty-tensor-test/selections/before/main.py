import torch


def detect(scores, boxes):
    kept = scores[scores > 0.5]
    if kept.dim() == 0 or not boxes.size():
        return None
    while len(kept.size()) > 0:
        kept = torch.nonzero(kept)
