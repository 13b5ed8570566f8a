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
    pairs.data_tensor = x * 2
    small, digits = load("10")
    return small.train_data, digits.train_data, datasets.folder.IMG_EXTENSIONS + [".gif"]
