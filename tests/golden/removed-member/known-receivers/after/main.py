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
        return self.file["group"]["x"][()][index], self.table["y"].to_numpy(copy=True), self.table.ix[index, 0]

    def add(self, loss):
        self.table = pd.concat([self.table, pd.DataFrame([{"loss": loss}])], ignore_index=True)


def evaluate(loader):
    return loader.dataset.tensors[0]


for box in ET.parse("a.xml").findall("object"):
    print(list(box)[0])
figure, axes = plt.subplots(2)
axes[0].set_facecolor("white")
figure.canvas.manager.set_window_title("loss")
