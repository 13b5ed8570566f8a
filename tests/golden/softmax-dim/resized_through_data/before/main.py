import torch
import torch.nn.functional as F
from torch.autograd import Variable

scores = Variable(torch.zeros(4))
scores.data.resize_(2, 2).fill_(1)
shares = F.softmax(scores)

others = Variable(torch.zeros(4))
others.data = others.data.resize_(2, 2)
shares = F.softmax(others)
