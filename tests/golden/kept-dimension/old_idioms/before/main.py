from torch.autograd import Variable


def predict(x):
    scores = Variable(x, volatile=True)
    return scores.max(1)[1].squeeze(1), scores.mean(1)
