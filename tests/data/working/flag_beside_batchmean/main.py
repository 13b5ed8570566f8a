import torch
import torch.nn.functional as F
def loss(a, b, size_average=None, reduce=None):
    return F.l1_loss(a, b, size_average, reduce)
a, b = torch.ones(3), torch.zeros(3)
print(loss(a, b).item(), loss(a, b, False).item(), loss(a, b, reduce=False).tolist(), F.kl_div(a, a * 2, size_average=True, reduction="batchmean").item())
