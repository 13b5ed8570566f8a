import torch
import torch.nn.functional as F
def batchify(t):
    t.unsqueeze_(0)
x = torch.arange(6.).view(2, 3); batchify(x)
print(F.softmax(x).tolist())
