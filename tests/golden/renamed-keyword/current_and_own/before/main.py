import torchvision.utils as vutils

grid = vutils.make_grid(images, value_range=(-1, 1))
turned = image.rotate(10, resample=2)
