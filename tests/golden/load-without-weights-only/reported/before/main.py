import torch

state = torch.load('model.pth', map_location='cpu')
