class Crop:
    def __init__(self, size):
        self.size = size
        if isinstance(self.size, float):
            self.size = round(self.size + .1)
    def __call__(self, x):
        return x[:self.size]
x = list(range(7)); print(Crop(len(x) / 2)(x))
