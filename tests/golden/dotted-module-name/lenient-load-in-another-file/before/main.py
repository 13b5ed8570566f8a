import torch

from layers import Layer

model = Layer()
model.load_state_dict(torch.load("pretrained.pth"), strict=False)
