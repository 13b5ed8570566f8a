import numpy as np
import torch


def summarize(text: str):
    scores = {"a": 1.0}
    sizes = map(int, text.split())
    return len(sizes), np.array(scores.values()), torch.tensor(map(float, text)), map(None, text, text)
