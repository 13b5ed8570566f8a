from store import put

with open("a.pkl", "wb") as f:
    put([1], f)
print("done")
