import torch

penalty = torch.linalg.vector_norm(weight)
