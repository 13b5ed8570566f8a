import numpy as np

sentences = np.array([[1, 2], [3]], dtype=object)
assert sentences[1] == [3]
