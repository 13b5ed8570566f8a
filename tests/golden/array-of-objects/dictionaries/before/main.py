import numpy as np

np.save("counts.npy", {"a": 1})
counts = np.load("counts.npy")
weights = np.load(path, encoding="latin1")
names = np.load("archive.npz")["names"].item()["first"]
