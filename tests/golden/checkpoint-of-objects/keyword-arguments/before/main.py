import argparse
from torch import save, load


def store(path, **state):
    save(state, path)


opt = argparse.ArgumentParser().parse_args([])
store("c.pt", options=opt, epoch=1)
print(load("c.pt")["epoch"])
