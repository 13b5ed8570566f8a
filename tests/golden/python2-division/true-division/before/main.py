from pathlib import Path

import torch


def run(x, frame, table, root, box) -> tuple:
    box.expand(len(x) / 2)
    mean = len(x) / 2
    window = frame.loc[: len(x) / 2]
    picked = x[(torch.arange(4) * (len(x) / 4)).long()]
    keyed = {0.5: "half"}[1 / 2], table[len(x) / 2]
    return mean, window, picked, keyed, x[: int(len(x) / 2)], Path(root) / root, torch.full((2,), len(x) / 2)
