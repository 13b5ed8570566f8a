class Stream:
    def __init__(self, it):
        self.it = it
    def __len__(self):
        return len(self.it)
    def first(self):
        return next(iter(self.it))
seen = []
print(Stream(map(lambda i: seen.append(i) or i, range(9))).first(), len(seen))
