import torchvision.utils as vutils
from torchvision import transforms

grid = vutils.make_grid(images, range=(-1, 1))
shake = transforms.RandomAffine(10, resample=2, fillcolor=0)
