import torchvision.datasets as ds


def get(name):
    return getattr(ds, name)(".", download=False)


def cut(d):
    d.train_labels = d.train_labels[:5]


try:
    cut(get("CIFAR10"))
except RuntimeError:
    print("nodata")
