import argparse

import numpy as np
import torch

torch.save(argparse.Namespace(depth=3), "options.pt")
assert torch.load("options.pt").depth == 3
np.savez("words.npz", words=np.array([{"a": 1}]))
archive = np.load("words.npz")
assert archive["words"][0] == {"a": 1}
