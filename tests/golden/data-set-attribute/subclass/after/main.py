from torchvision import datasets


class Few(datasets.CIFAR10):
    def __init__(self, root, count):
        super(Few, self).__init__(root)
        self.data = self.data[:count]


digits = datasets.MNIST("data")
digits.targets = digits.train_labels % 2
datasets.folder.IMG_EXTENSIONS = datasets.folder.IMG_EXTENSIONS + (".tif",)
