import gzip
import pickle

pickle.load(gzip.open(path))
open(path, "wb").write(text.encode("utf-8"))
for line in open(path, "rb"):
    line.split(b",")
    line.decode("utf-8").split(",")
for line in gzip.open(path, "rt"):
    line.split(",")
