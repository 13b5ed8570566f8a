from metric import recall
from torch.autograd import Variable


def evaluate(model, data):
    found = []
    for batch in data.batches:
        found += data.labels(model(Variable(batch, volatile=True)))
    right, share = recall(found, data.kind)
    data.report(right, share)
