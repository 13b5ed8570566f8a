import numpy as np

np.array([[1, 2], [3]], dtype=int)
