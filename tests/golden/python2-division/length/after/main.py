class Pairs:
    def __init__(self, items):
        self.items = items

    def __len__(self):
        return len(self.items) // 2


sets = {"train": Pairs([1, 2, 3, 4])}
print([len(sets[name]) for name in sets])
