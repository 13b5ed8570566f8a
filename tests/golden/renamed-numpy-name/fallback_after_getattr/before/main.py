import numpy as np

integrate = getattr(np, "trapezoid", None) or np.trapz

area = getattr(np, "trapezoid", None)
if area is None:
    area = np.trapz


def total(values, weights=None):
    if weights is None:
        return np.trapz(values)
    return np.dot(values, weights)


if getattr(np, "ma", None) is not None:
    masked = np.ma.array([1], dtype=np.float)
