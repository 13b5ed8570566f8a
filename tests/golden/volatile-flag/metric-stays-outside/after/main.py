from metric import recall
from torch.autograd import Variable
import torch


def evaluate(model, data):
    found = []
    for batch in data.batches:
        with torch.no_grad():
            found += data.labels(model(Variable(batch)))
    right, share = recall(found, data.kind)
    data.report(right, share)
