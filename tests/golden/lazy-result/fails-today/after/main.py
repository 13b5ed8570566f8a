import numpy as np
import torch


def summarize(text: str):
    scores = {"a": 1.0}
    sizes = list(map(int, text.split()))
    return len(sizes), np.array(list(scores.values())), torch.tensor(list(map(float, text))), map(None, text, text)
