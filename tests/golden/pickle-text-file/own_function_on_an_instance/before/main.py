import pickle

with open("d.pkl", "wb") as o:
    pickle.dump([1], o)


class Store(object):
    def __init__(self):
        self.load = pickle.load

    def get(self):
        with open("d.pkl") as f:
            return self.load(f)


print(Store().get())
