import numpy as np

if not hasattr(np, 'float'):
    np.float = float
integrate = np.trapezoid if hasattr(np, 'trapezoid') else np.trapz
mask = np.zeros(3, np.bool).astype(np.int_).astype(np.float32)
half = np.float(1) / 2
