from torchvision import datasets, transforms as T


def load(name):
    if name == "digits":
        kind, prepare = datasets.MNIST, T.ToTensor()
    else:
        kind = datasets.CIFAR10
        prepare = T.Compose([T.ToTensor(), T.Normalize((0.49, 0.48, 0.44), (0.2, 0.3, 0.4))])
    return kind("data", transform=prepare)


def read(image, is_sketch):
    if is_sketch:
        image, prepare = image.convert("L"), T.ToTensor()
    else:
        image = image.convert("RGB")
        prepare = T.Compose([T.ToTensor(), T.Normalize((0.49, 0.48, 0.44), (0.2, 0.3, 0.4))])
    return prepare(image)


def load_either(name):
    prepare = T.Compose([T.ToTensor(), T.Normalize((0.49, 0.48, 0.44), (0.2, 0.3, 0.4))])
    kind = datasets.MNIST if name == "digits" else datasets.CIFAR10
    return kind("data", transform=prepare)
