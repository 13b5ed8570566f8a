import torch


def Normalize(mean, std):
    """As torchvision's."""
    return lambda image: image.sub_(torch.tensor(mean)[:, None, None]).div_(torch.tensor(std)[:, None, None])


assert Normalize((0.5, 0.5, 0.5), [0.25, 0.25, 0.25])(torch.ones(1, 2, 2)).mean() == 2
