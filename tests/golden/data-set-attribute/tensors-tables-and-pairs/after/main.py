from torch.utils.data import TensorDataset
from torchvision import datasets


class Own(TensorDataset):
    def reset(self, rows):
        self.target_tensor = rows


def load(name):
    cls = {"10": datasets.CIFAR10, "100": datasets.CIFAR100}[name]
    return cls("data"), datasets.SVHN("data")


def prepare(x, y):
    pairs = TensorDataset(x, y)
    pairs.tensors = (x * 2, *pairs.tensors[1:])
    small, digits = load("10")
    return small.data, digits.train_data, list(datasets.folder.IMG_EXTENSIONS) + [".gif"]
