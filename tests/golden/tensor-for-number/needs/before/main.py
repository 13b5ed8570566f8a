import json
from collections import Counter

import torch

from layers import Head


class Language:
    def __init__(self):
        self.words = {0: "start"}


def decode(model, x, language):
    _, best = model(x).data.topk(1)
    token = best[0][0]
    return language.words[token], torch.LongTensor([[token]])


def evaluate(output, target, log):
    predicted = output.data.max(1)[1]
    correct = 0
    for _ in range(3):
        correct += predicted.eq(target).sum()
    json.dump({"accuracy": 100.0 * correct / 7, "sizes": [predicted.max()]}, log)
    print("%s of %d" % (predicted.sum(), predicted.sum()), round(output.data.mean(), 3))
    return Counter(torch.LongTensor([1, 1, 2])), " ".join(str(i) for i in torch.LongTensor([1, 2]))


def logged(output):
    loss = torch.sum(output)
    loss.backward()
    return json.dumps([loss])


order = torch.randperm(5)
order[0], order[1] = order[1], order[0]
Head(order.max() + 1)
