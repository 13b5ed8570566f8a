from torch.autograd import Variable


def as_number(loss):
    if type(loss) == Variable:
        return loss.data[0]
    return loss
