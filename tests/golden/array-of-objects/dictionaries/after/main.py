import numpy as np

np.save("counts.npy", {"a": 1})
counts = np.load("counts.npy", allow_pickle=True)
weights = np.load(path, encoding="latin1", allow_pickle=True)
names = np.load("archive.npz", allow_pickle=True)["names"].item()["first"]
