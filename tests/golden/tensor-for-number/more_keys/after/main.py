import pickle

import torch


class Vocabulary(object):
    def __init__(self):
        self.words = {0: "rain"}

    def __getitem__(self, index):
        return self.words.get(index, "?")


class Rows(object):
    def __init__(self):
        self.rows = ["rain"]

    def __getitem__(self, index):
        return self.rows[index]


def lookups(scores, file, weight):
    names, loaded = {0: "rain"}, pickle.load(file)
    words = list(map(names.get, torch.LongTensor([0]).tolist()))
    words += [loaded[best] for best in torch.max(scores, 1)[1].tolist()]
    words += [Vocabulary()[torch.LongTensor([0])[0].item()], Rows()[torch.LongTensor([0])[0]]]
    by_id = dict(zip(torch.LongTensor([7]).tolist(), words))
    return {index for index in torch.topk(scores, 2)[1].tolist()}, by_id, {torch.abs(weight): "by identity"}
