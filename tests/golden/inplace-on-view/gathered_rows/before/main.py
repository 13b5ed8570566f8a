import torch


def matched(boxes, best):
    offsets = torch.arange(boxes.size(0))[:, None] * boxes.size(1)
    return boxes.view(-1, 4)[best + offsets]


def rescale(batch, best, stride):
    targets = batch * 2
    labels, boxes = targets.split((1, 4), dim=2)
    chosen = matched(boxes, best)
    chosen /= stride
    print(labels, chosen)
