from store import put

with open("a.pkl", "w") as f:
    put([1], f)
print("done")
