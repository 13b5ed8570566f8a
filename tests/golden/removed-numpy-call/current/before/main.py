import numpy as np

np.set_printoptions(threshold=np.inf)
values = np.fromstring('1 2', sep=' ')
