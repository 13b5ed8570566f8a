import json
from collections import Counter, defaultdict

import torch
from torch.utils.data import DataLoader, TensorDataset

counts, history, log = Counter(), {"largest": []}, defaultdict(list)
for images, labels in DataLoader(TensorDataset(pixels, classes)):
    for label in labels.tolist():
        counts[label] += 1
    history["largest"].append(labels.max().item())
    log["mean"].append(images.mean().item())
json.dumps([history, log])
