import numpy as np
import sys

np.set_printoptions(threshold=sys.maxsize)
count = (a + b).item()
seen = np.isin(a, b, invert=True).ravel()
values = np.asarray(a, dtype=float), np.asfarray(a, np.float32), np.sort(a, axis=0)
raw = np.zeros(3).tobytes()
