import xml.etree.ElementTree as ET

import h5py
import matplotlib.pyplot as plt
import pandas as pd
from torch.utils.data import TensorDataset


class Features:
    def __init__(self, path):
        self.file = h5py.File(path, "r")
        self.table = pd.read_csv(path + ".csv")

    def __getitem__(self, index):
        return self.file["group"]["x"].value[index], self.table["y"].as_matrix(), self.table.ix[index, 0]

    def add(self, loss):
        self.table = self.table.append({"loss": loss}, ignore_index=True)


def evaluate(loader):
    return loader.dataset.data_tensor


for box in ET.parse("a.xml").findall("object"):
    print(box.getchildren()[0])
figure, axes = plt.subplots(2)
axes[0].set_axis_bgcolor("white")
figure.canvas.set_window_title("loss")
