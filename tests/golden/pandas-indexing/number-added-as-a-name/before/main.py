import pandas as pd

images = pd.read_csv("images.csv")
images[0] = 7
first = images.iloc[0][0]
