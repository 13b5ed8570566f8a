import torch, numpy as np
from PIL import Image


class Box:
    def resize(self, size):
        return size


items = {"box": Box(), "img": Image.new("L", (2, 2))}
print(items["box"].resize((1, 1)))
for k in ["box"]:
    print(items[k].resize((1, 1)))
