import numpy as np
np.int = np.int32
