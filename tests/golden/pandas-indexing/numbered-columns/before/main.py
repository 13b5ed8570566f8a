import pandas as pd

table = pd.read_csv("a.csv", header=None)
print(table.iloc[index][1], table.values[0])
table.loc[index, 1] = 0
