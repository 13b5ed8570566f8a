import json
from collections import Counter

import torch

from layers import Head


class Language:
    def __init__(self):
        self.words = {0: "start"}


def decode(model, x, language):
    _, best = model(x).data.topk(1)
    token = best[0][0].item()
    return language.words[token], torch.LongTensor([[token]])


def evaluate(output, target, log):
    predicted = output.data.max(1)[1]
    correct = 0
    for _ in range(3):
        correct += predicted.eq(target).sum().item()
    json.dump({"accuracy": 100.0 * correct / 7, "sizes": [predicted.max().item()]}, log)
    print("%s of %d" % (predicted.sum().item(), predicted.sum()), round(output.data.mean().item(), 3))
    return Counter(torch.LongTensor([1, 1, 2]).tolist()), " ".join(str(i) for i in torch.LongTensor([1, 2]).tolist())


def logged(output):
    loss = torch.sum(output)
    loss.backward()
    return json.dumps([loss.item()])


order = torch.randperm(5)
order[0], order[1] = order[1].item(), order[0].item()
Head(order.max().item() + 1)
