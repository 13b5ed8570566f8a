import torchvision.datasets as ds


def get(big):
    cls = ds.CIFAR100 if big else ds.CIFAR10
    return cls(".")


try:
    print(get(0).targets)
except RuntimeError:
    print("nodata")
