from torch.utils.data import DataLoader
from torchvision import datasets

sets = {part: datasets.CIFAR10("data", train=part == "train") for part in ("train", "test")}
loaders = {part: DataLoader(rows) for part, rows in sets.items()}
others = {"train": DataLoader(datasets.SVHN("data"))}
print(loaders["train"].dataset.train_labels, others["train"].dataset.train_labels)
