import hashlib, torch, json, random, logging

print(hashlib.md5(b"x").hexdigest(), hashlib.sha256(b"y").hexdigest()[:4], json.loads("1"), torch.ones(1))
import numpy as np

print(
    np.reshape(np.ones(4), (2, 2)).shape,
    np.percentile(np.ones(3), 50, 0),
    np.clip([1], 0, 1),
    np.sum([[1]], 0),
    np.array([1], float),
)
