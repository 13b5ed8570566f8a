import torch
STEP = 1
exec("STEP = 0.5")
t = torch.arange(0, 2, STEP); t /= 2
print(t.tolist())
