"""Hard-negative mining on made-up data, as it was written for PyTorch 0.3."""
import torch
import torch.nn.functional as F
from torch import nn
from torch.autograd import Variable

torch.manual_seed(0)
model = nn.Linear(4, 3)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
batches = [{"x": torch.randn(2, 5, 4), "y": torch.rand(2, 5).mul(3).long()} for _ in range(10000)]


def losses(batch):
    scores = F.log_softmax(model(Variable(batch["x"]).view(-1, 4)), dim=1)
    return -scores.gather(1, Variable(batch["y"]).view(-1, 1))


for epoch in range(50):
    for batch in batches:
        loss = losses(batch).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    for batch in batches:
        hardness = losses(batch).data
        hardness[batch["y"] > 0] = 0
    print("epoch %d: loss %.4f, hardest %.4f" % (epoch, loss.data[0], hardness.max()))
torch.save(model.state_dict(), "model.pt")
