import pickle, json


class Cache:
    dump = pickle.dump


class Store:
    def __init__(self):
        self.dump = pickle.dump

    def save_text(self, x):
        with open("a.txt", "w") as f:
            self.dump(x, f)


s = Store()
s.dump = json.dump
s.save_text([1])
print(open("a.txt").read())
