import numpy as np

import shim

print(np.zeros(2, dtype=np.int).dtype, np.ones(1, dtype=np.float).dtype)
