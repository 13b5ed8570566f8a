import matplotlib.pyplot as plt
import pandas as pd
from sklearn.linear_model import LogisticRegression, SGDClassifier

pd.set_option("precision", 3)
pd.set_option("display.width", 80)
plt.imshow([[1]], origin="low")
plt.gca().scatter([1], [1], edgecolors="", c="red")
models = SGDClassifier(loss="log"), LogisticRegression(penalty="l1"), LogisticRegression(penalty="l1", solver="saga")
