from PIL import Image
from torchvision import transforms


class Pages:
    def __init__(self, prepare):
        self.prepare = prepare

    def __getitem__(self, path):
        return self.prepare(Image.open(path).convert("L"))


steps = [transforms.ToTensor()]
steps += [transforms.Normalize([0.5] * 3, [0.5] * 3)]
pages = Pages(transforms.Compose(steps))
colour = [transforms.Grayscale(3), transforms.ToTensor()]
colour += [transforms.Normalize([0.5] * 3, [0.5] * 3)]
photos = Pages(transforms.Compose(colour))
