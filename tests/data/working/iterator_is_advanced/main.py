class Feed:
    def __init__(self, n):
        self.src = zip(range(n), range(n))
    def size(self):
        return len(self.src)
    def pull(self):
        return next(self.src)
f = Feed(3); print(f.pull(), f.pull())
