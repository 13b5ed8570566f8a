import torch
from torch.autograd import Variable

noise = Variable(torch.FloatTensor(1), volatile=True)
label = Variable(torch.FloatTensor(1))
noise.data = noise.data.resize_(2, 3).fill_(1)
print(list(noise.size()))
# gradfix: looked like PyTorch 0.1 to 0.3 code. Delete this line once the file has no findings.
