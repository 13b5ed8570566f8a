import torch
from torch import nn

net = nn.Sequential()
for name in "conv.1 conv.2".split():
    net.add_module(name, nn.Linear(1, 1))
net.bias = None
net.register_buffer("bias", torch.ones(1))
torch.optim.Adam(net.parameters(), betas=[0, 0.9])
data, sizes = nn.utils.rnn.pack_sequence([torch.ones(2)])
loader = torch.utils.data.DataLoader([1])
loader.dataset = [2]
assert list(net.state_dict())[:2] == ["bias", "conv_1.weight"] and list(loader) == [2]
