import random


def others(labels, taken):
    left = set(labels) - taken
    return random.sample(left, 2), random.sample({1, 2}, 1)
