class Meter:
    def update(self, value, count):
        self.total += value * count


def accuracy(output, target, cutoffs):
    ranked = output.topk(max(cutoffs), 1)[1].t()
    correct = ranked.eq(target.view(1, -1))
    scores = []
    for k in cutoffs:
        scores.append(correct[:k].reshape(-1).float().sum(0).mul_(100.0))
    return scores
