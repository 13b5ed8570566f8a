from torchvision import datasets, transforms as T

repeated = T.Compose([T.ToTensor(), T.Lambda(lambda x: x.repeat(3, 1, 1)), T.Normalize([0.5] * 3, (1, 1, 1))])
widened = T.Compose([T.Grayscale(3), T.ToTensor(), T.Normalize((0.5, 0.5, 0.5), (1, 1, 1))])
data = datasets.MNIST(".", transform=repeated), datasets.MNIST(".", transform=widened)
