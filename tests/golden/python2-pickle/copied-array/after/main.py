import pickle

import torch


def read(path):
    with open(path, "rb") as source:
        return pickle.load(source, encoding="latin1")


images = torch.from_numpy(read("images.pkl").copy())
