import attr
import pandas as pd
import torch
import yaml
from sklearn.cluster import KMeans
from torch.optim.lr_scheduler import ReduceLROnPlateau
from torchvision import datasets, transforms, utils


class Pairs(torch.utils.data.sampler.Sampler):
    size = attr.ib(default=1, convert=int)

    def __init__(self, data):
        super(Pairs, self).__init__(data)


plateau = ReduceLROnPlateau(optimizer, "min", 0.1, 10, True, 1e-3)
utils.save_image(samples, filename="a.png")
utils.save_image(samples, "a.png", 4)
images = datasets.STL10("data", "train", prepare)
whiten = transforms.LinearTransformation(matrix)
shift = transforms.RandomAffine(5, fillcolor=128)
table = pd.read_csv("a.txt", delim_whitespace=True, squeeze=True)
features = table.drop("label", 1)
groups = KMeans(10, n_jobs=-1)
options = yaml.load(open("a.yaml"))
pairs = torch.utils.data.TensorDataset(data_tensor=x, target_tensor=y)
