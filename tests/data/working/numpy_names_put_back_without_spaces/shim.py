import numpy as np

np.int=np.int32
setattr(np, "float", np.float32)
