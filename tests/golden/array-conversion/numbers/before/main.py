import numpy as np

rows = np.zeros((4, 2))
rows[0] = np.ones(2)
print(float(np.random.rand()), int(np.sum(rows)), rows[[0, 1]], rows[slice(0, 1)])
