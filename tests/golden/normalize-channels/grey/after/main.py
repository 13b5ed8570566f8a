from torchvision import datasets, transforms as T

HALF = [0.5, 0.5, 0.5]
shared = T.Compose([T.ToTensor(), T.Normalize(mean=HALF[:1], std=HALF[:1])])
data = datasets.MNIST(".", transform=shared) if digits else datasets.CIFAR10(".", transform=shared)
grey = T.Compose([T.Grayscale(), T.ToTensor(), T.Normalize([0.4], [1])])
uneven = T.Compose([T.ToTensor(), T.Normalize([0.4, 0.5, 0.6], [1, 2, 3])])
both = datasets.MNIST(".", transform=uneven), datasets.SVHN(".", transform=uneven)
