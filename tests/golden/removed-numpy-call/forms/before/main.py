import numpy as np
from numpy import asscalar

np.set_printoptions(threshold=np.nan)
count = asscalar(a + b)
seen = np.in1d(a, b, invert=True)
values = np.asfarray(a), np.asfarray(a, np.float32), np.msort(a)
raw = np.zeros(3).tostring()
