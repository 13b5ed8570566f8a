import torch
import torch.nn as nn
from torch.autograd import Variable


class ContentLoss(nn.Module):
    def __init__(self, target, weight):
        super(ContentLoss, self).__init__()
        self.target = target
        self.weight = weight

    def forward(self, x):
        self.loss = self.weight * (x - self.target).pow(2).mean()
        return x


vgg = nn.Linear(3, 3)
model = nn.Sequential(vgg)
losses = []


def add_content(img):
    target = vgg(Variable(img, volatile=True))
    layer = ContentLoss(target, 1.0)
    model.add_module("content", layer)
    losses.append(layer)


add_content(torch.ones(1, 3))
img = Variable(torch.zeros(1, 3), requires_grad=True)
model(img)
total = img.sum()
for l in model.children():
    if hasattr(l, "loss"):
        total = total + l.loss
total.backward()
print(img.grad)
