import random

sizes = {"a": 1, "b": 2}
assert random.sample(list({3}), 1) == [3]
assert list(sizes.keys())[0] == "a"
doubled = list(map(lambda size: 2 * size, sizes.values()))
assert len(doubled) == 2
assert sum(doubled) == 6
order = list(range(3))
random.shuffle(order)
