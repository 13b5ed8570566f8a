import torch


def log(loss):
    return [loss.data[0]]


def first(errors):
    return float(errors.data[0])


def show(value):
    print(float(value.data[0]))


vector = torch.ones(3)
first(vector)
first(vector.mean())
