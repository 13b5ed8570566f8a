import torchvision.utils as vutils
from torchvision import transforms

grid = vutils.make_grid(images, value_range=(-1, 1))
shake = transforms.RandomAffine(10, interpolation=2, fill=0)
