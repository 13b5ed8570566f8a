from collections import Counter

import torch

from tagger import Tagger


def report(scores, writer, log):
    names = {0: "B", 1: "I"}
    words = [names[t] for t in Tagger().predict(scores)]
    best = torch.max(scores, 1)[1]
    log.write("first: " + str(best[0]))
    print(str(best[1]))
    writer.writerow([1, best[2]])
    counts, weights = Counter(), {}
    counts.update(torch.LongTensor([1, 1]))
    weights.update(torch.zeros(1, 2))
    pairs = set()
    pairs.add(tuple(torch.LongTensor([1, 2])))
    return words
