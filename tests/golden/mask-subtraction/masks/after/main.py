import torch


def length_mask(lengths):
    return torch.arange(5).unsqueeze(0).lt(lengths.unsqueeze(1))


def attend(scores, lengths):
    mask = length_mask(lengths).unsqueeze(1)
    return scores.masked_fill(~mask, -1e9), (~mask).float()


def hide(scores, given):
    return scores.masked_fill(given == 0, 0)


def misses(score, limit):
    return (~(score > limit)).float()


def signs(x):
    up, down = torch.gt(x, 0), torch.lt(x, 0)
    return up.byte() - down.byte(), up.byte().argmax(1), torch.ones_like(x) - up.byte()


def sometimes(x, weights=None):
    keep = torch.gt(x, 0) if weights is None else weights
    return 1 - keep


def flipped(x):
    band = torch.gt(x, 0)
    band = band.byte() - torch.gt(x, 1).byte()
    return x[torch.lt(x, 0) ^ 1], band


class Ignore(torch.nn.Module):
    def forward(self, scores, target):
        known = target != 255
        return scores[1 - known]
