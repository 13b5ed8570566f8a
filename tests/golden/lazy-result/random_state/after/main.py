import numpy as np

rng = np.random.RandomState(0)
order = list(range(4))
rng.shuffle(order)
size = rng.choice(list({"a": 1}.values())), rng.choice(range(4))
