import numpy as np
import torch

model = torch.nn.Linear(2, 1)
optimizer = torch.optim.SGD(model.parameters(), 0.1)
torch.save({"model": model.state_dict(), "optimizer": optimizer.state_dict(), "best": float(np.mean([1]))}, path)
print(torch.load(path)["best"])
torch.save(model, "whole.pt")
print(torch.load("features.pt"), torch.load("whole.pt", weights_only=False))
