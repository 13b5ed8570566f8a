import attr
import pandas as pd
import torch
import yaml
from sklearn.cluster import KMeans
from torch.optim.lr_scheduler import ReduceLROnPlateau
from torchvision import datasets, transforms, utils


class Pairs(torch.utils.data.sampler.Sampler):
    size = attr.ib(default=1, converter=int)

    def __init__(self, data):
        super(Pairs, self).__init__()


plateau = ReduceLROnPlateau(optimizer, "min", 0.1, 10, threshold=1e-3)
utils.save_image(samples, fp="a.png")
utils.save_image(samples, "a.png", nrow=4)
images = datasets.STL10("data", "train", transform=prepare)
whiten = transforms.LinearTransformation(matrix)
shift = transforms.RandomAffine(5, fillcolor=128)
table = pd.read_csv("a.txt", sep=r"\s+", squeeze=True)
features = table.drop("label", axis=1)
groups = KMeans(10)
options = yaml.load(open("a.yaml"), Loader=yaml.FullLoader)
pairs = torch.utils.data.TensorDataset(x, y)
