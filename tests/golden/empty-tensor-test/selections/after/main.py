import torch


def detect(scores, boxes):
    kept = scores[scores > 0.5]
    if kept.numel() == 0 or not boxes.numel():
        return None
    while kept.numel() > 0:
        kept = torch.nonzero(kept)
