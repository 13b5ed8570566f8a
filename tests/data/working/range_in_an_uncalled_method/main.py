class Sched:
    def __init__(self, n):
        self.warm = n / 10
    def lr(self, i):
        return min(1.0, i / self.warm)
    def plot(self):
        return [self.lr(i) for i in range(self.warm)]
print(Sched(25).lr(1))
