import torch
from torch.autograd import Variable

images = Variable(torch.FloatTensor(1))
labels = Variable(torch.LongTensor(1))
weight = torch.nn.Parameter(torch.ones(2, 3))


def load(batch, holder):
    images.data.resize_(batch.size()).copy_(batch)  # reuse the buffer
    holder.data.resize_as_(batch)
    weight.data.t_()
    return weight.data.unsqueeze_(0)
