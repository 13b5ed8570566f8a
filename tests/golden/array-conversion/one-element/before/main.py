import numpy as np

scores = np.zeros(4)
for i in range(4):
    draw = np.random.rand(1)
    scores[i] = draw
index = [slice(None)] * 3
index[1] = 0
print(volume[index], int(np.ones((1, 1))))
