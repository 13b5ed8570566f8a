import json
import pickle


def convert(path, mode):
    with open(path, "rb") as f:
        scores = pickle.load(f)
    with open(path, "w") as f:
        json.dump(scores, f)
    return pickle.load(open(path, mode))
