import random
from collections import defaultdict


def pick(pool):
    return random.sample(pool, 2)


pick({1, 2, 3}.difference(seen))
by_class = defaultdict(set)
random.sample(by_class[1], 2)
