import numpy as np
import compat
print(np.zeros(1, dtype=np.int).dtype)
