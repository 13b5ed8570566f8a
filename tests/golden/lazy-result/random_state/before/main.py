import numpy as np

rng = np.random.RandomState(0)
order = range(4)
rng.shuffle(order)
size = rng.choice({"a": 1}.values()), rng.choice(range(4))
