import pandas as pd, matplotlib.pyplot as plt, torch
from sklearn.neural_network import MLPClassifier

plt.grid(True)
print(pd.Series([1]).map(str).tolist(), pd.DataFrame({"a": [1]}).filter(["a"]).shape)
