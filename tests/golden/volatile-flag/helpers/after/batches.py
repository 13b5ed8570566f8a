from torch.autograd import Variable


def to_var(x, volatile=False):
    return Variable(x.cuda())


def get_batch(source, i, evaluation=False):
    data = Variable(source[i:i + 8])
    target = Variable(source[i + 1:i + 9].view(-1))
    return data, target
