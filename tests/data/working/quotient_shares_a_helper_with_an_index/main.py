import torch


def on_cpu(tensor):
    return tensor.cpu()


def average(first: torch.Tensor, second: torch.Tensor, positions):
    middle = (first + second * torch.tensor(positions)) / 2
    return on_cpu(middle).tolist()


def pick(index):
    return torch.linspace(1, 2, 4)[on_cpu(index)]


print(average(*[torch.full((2,), 0.4)] * 2, [1, 2]), pick(torch.tensor([2])))
