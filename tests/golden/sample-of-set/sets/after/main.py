import random


def others(labels, taken):
    left = set(labels) - taken
    return random.sample(tuple(left), 2), random.sample(tuple({1, 2}), 1)
