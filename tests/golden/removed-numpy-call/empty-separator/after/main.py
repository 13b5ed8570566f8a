import numpy as np


def decode(raw, text):
    return np.frombuffer(raw, dtype=np.uint8).copy(), np.fromstring(text, sep=" ")
