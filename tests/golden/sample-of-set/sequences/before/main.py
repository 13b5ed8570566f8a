import random


def others(labels):
    return random.sample(labels, 2), random.sample(sorted(set(labels)), 2)
