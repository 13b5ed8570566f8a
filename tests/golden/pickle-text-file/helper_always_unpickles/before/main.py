import pickle

with open("d.pkl", "wb") as o:
    pickle.dump([1], o)


def read(f):
    return pickle.load(f)


def log(f):
    print("reading", f.mode[0])


with open("d.pkl") as f:
    log(f)
    print(read(f))
