import argparse

import numpy as np
import torch

torch.save(argparse.Namespace(depth=3), "options.pt")
assert torch.load("options.pt", weights_only=False).depth == 3
np.savez("words.npz", words=np.array([{"a": 1}]))
archive = np.load("words.npz", allow_pickle=True)
assert archive["words"][0] == {"a": 1}
