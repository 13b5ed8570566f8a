import pandas as pd

runs = pd.read_csv("runs.csv", header=[0, 1])
best = runs["test"].sort_values("loss")
once = runs["test"].drop_duplicates(["seed"])
times = runs["seconds"].sort_values(0)
