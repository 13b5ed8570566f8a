import cPickle


class Reader(object):
    def __init__(self, path):
        self.f = open(path, "rb")

    def __enter__(self):
        return self

    def read(self):
        if not self.f.closed:
            return cPickle.load(self.f)


cPickle.dump([1], open("a.pkl", "wb"))
print(Reader("a.pkl").read())
