from torchvision import transforms as T
from PIL import Image


def make(gray):
    steps = []
    if gray:
        steps.append(T.Grayscale(1))
    steps += [T.ToTensor()]
    if gray:
        steps += [T.Normalize((0.5,), (0.5,))]
    else:
        steps += [T.Normalize((0.1, 0.2, 0.3), (0.5, 0.5, 0.5))]
    return T.Compose(steps)


print(make(False)(Image.new("RGB", (1, 1))))
