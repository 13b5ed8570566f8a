import json

import torch

states = torch.load(path, weights_only=True), torch.load(path, **options), json.load(file)
