import numpy as np
import pandas as pd
import torch


class Table:
    def keys(self):
        return ["a"]


def run(sparse, loader, options):
    batches = zip(loader, loader)
    first = next(batches)
    for pair in batches:
        print(f"{pair}")
    steps = range(10)
    columns = pd.DataFrame().keys()[0]
    shared = options.keys() & {"a"}
    return first, steps[2], len(steps), np.array(steps), torch.arange(10) + steps, sparse.values()[0], Table().keys()[0]
