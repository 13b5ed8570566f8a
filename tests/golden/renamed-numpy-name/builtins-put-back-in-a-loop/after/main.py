import numpy as np
for name, t in [('int', int), ('float', float), ('object', object)]:
    if not hasattr(np, name):
        setattr(np, name, t)
print(np.zeros(2, dtype=int), float(2))
