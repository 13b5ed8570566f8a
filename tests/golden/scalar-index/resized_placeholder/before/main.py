import torch
from torch.autograd import Variable


def first_scores(loader):
    scores = Variable(torch.FloatTensor(1))
    for batch in loader:
        scores.data.resize_(batch.size()).copy_(batch)
        show(scores.data)


def show(scores):
    print(scores[0][0] * 2)
