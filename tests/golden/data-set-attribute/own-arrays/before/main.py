from torchvision import datasets


class Noisy(datasets.CIFAR10):
    def __init__(self, arrays):
        self.train_data, self.train_labels = arrays

    def __getitem__(self, index):
        return self.train_data[index]

    def __len__(self):
        return len(self.train_data)


print(args.train_data, datasets.MNIST("data").train_labels)
