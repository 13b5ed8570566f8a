import numpy as np

signal = np.arange(5)
print(np.roll(signal, -len(signal) / 2).tolist())
