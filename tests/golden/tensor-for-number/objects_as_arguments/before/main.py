import torch
from torch.utils.data import DataLoader


class Vocabulary(object):
    def __init__(self):
        self.names = {0: "rain"}

    def words(self, indices):
        return [self.names[index] for index in indices]


class People(object):
    def __getitem__(self, index):
        return "%d.jpg" % index, int(index / 4)


def translate(vocabulary, plot, best):
    plot.words(best[1])
    return vocabulary.words(best[0])


def group():
    files, people = {}, {}
    for names, numbers in DataLoader(People()):
        for name, number in zip(names, numbers):
            files[name] = people[number] = True


translate(Vocabulary(), None, torch.LongTensor([[0], [0]]))
