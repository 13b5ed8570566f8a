import pandas as pd

table = pd.read_csv("a.csv")
row = table.iloc[index]
table["label"][index] = row[1]
pixels = table.values
pixels[0] = 0
