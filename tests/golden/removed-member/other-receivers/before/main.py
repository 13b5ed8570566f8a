import enum

import h5py
import pandas as pd
from scipy.spatial.transform import Rotation


class Split(enum.Enum):
    TRAIN = 1


table = pd.read_csv("a.csv")
names = table["name"].tolist()
names.append("other")
print(Split.TRAIN.value, table.compound, Rotation.identity().as_matrix(), h5py.File("a", "r")["x"][()])
