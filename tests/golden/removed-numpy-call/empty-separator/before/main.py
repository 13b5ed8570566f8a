import numpy as np


def decode(raw, text):
    return np.fromstring(raw, dtype=np.uint8, sep=""), np.fromstring(text, sep=" ")
