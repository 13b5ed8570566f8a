import numpy as np
def frac(a, total): return [1, 2] * (a / total), a / total * [[10]]
import json
print([v.tolist() for v in frac(np.asarray(json.loads("[1, 3]")), 4)])
