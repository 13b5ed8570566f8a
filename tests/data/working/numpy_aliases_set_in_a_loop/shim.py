import numpy as np
ALIASES = {"float": np.float32, "int": np.int64}
for name, dtype in ALIASES.items():
    if not hasattr(np, name):
        setattr(np, name, dtype)
