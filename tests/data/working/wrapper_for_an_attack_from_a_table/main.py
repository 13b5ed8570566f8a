import torch, torch.nn.functional as F
from torch import nn
from torch.autograd import Variable
from torch.utils.data import DataLoader, TensorDataset
def fgsm(model, x, y):
    x.requires_grad = True
    F.cross_entropy(model(x), y).backward()
    return (x + 0.1 * x.grad.sign()).detach()
torch.manual_seed(0)
model = nn.Linear(3, 2)
loader = DataLoader(TensorDataset(torch.randn(4, 3), torch.tensor([0, 1, 1, 0])), 2)
attacks = {"fgsm": fgsm}
for data, target in loader:
    x, y = Variable(data), Variable(target)
    for name, attack in attacks.items():
        adv = attack(model, x, y)
        print(name, abs(adv.numpy() - data.numpy()).max(), model.weight.grad)
