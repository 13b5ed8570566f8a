import torchvision.datasets as ds


def get(big):
    cls = ds.CIFAR100 if big else ds.CIFAR10
    return cls(".")


try:
    print(get(0).train_labels)
except RuntimeError:
    print("nodata")
