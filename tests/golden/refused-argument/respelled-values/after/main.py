import matplotlib.pyplot as plt
import pandas as pd
from sklearn.linear_model import LogisticRegression, SGDClassifier

pd.set_option("display.precision", 3)
pd.set_option("display.width", 80)
plt.imshow([[1]], origin="lower")
plt.gca().scatter([1], [1], edgecolors="none", c="red")
models = SGDClassifier(loss="log_loss"), LogisticRegression(penalty="l1", solver="liblinear"), LogisticRegression(penalty="l1", solver="saga")
