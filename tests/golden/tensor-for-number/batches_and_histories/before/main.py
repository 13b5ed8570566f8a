import json
from collections import Counter, defaultdict

import torch
from torch.utils.data import DataLoader, TensorDataset

counts, history, log = Counter(), {"largest": []}, defaultdict(list)
for images, labels in DataLoader(TensorDataset(pixels, classes)):
    for label in labels:
        counts[label] += 1
    history["largest"].append(labels.max())
    log["mean"].append(images.mean())
json.dumps([history, log])
