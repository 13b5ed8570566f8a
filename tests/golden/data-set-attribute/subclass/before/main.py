from torchvision import datasets


class Few(datasets.CIFAR10):
    def __init__(self, root, count):
        super(Few, self).__init__(root)
        self.train_data = self.train_data[:count]


digits = datasets.MNIST("data")
digits.train_labels = digits.train_labels % 2
datasets.folder.IMG_EXTENSIONS.append(".tif")
