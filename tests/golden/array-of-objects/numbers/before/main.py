import numpy as np

np.save(path, np.zeros(3))
print(np.load(path), np.load(path).item() + 1, np.load(archive)["epoch"].item(), np.load(path, allow_pickle=True)[()])
