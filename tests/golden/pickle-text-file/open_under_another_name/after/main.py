import pickle
from io import open as io_open

with io_open("a.pkl", "wb") as f:
    pickle.dump([1], f)
print(pickle.load(io_open("a.pkl", "rb")))
