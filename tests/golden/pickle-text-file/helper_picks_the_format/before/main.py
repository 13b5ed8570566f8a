import pickle, json


def put(x, f, kind):
    if kind == "pkl":
        pickle.dump(x, f)
    else:
        json.dump(x, f)


with open("a.json", "w") as f:
    put([1], f, "json")
print("done")
