import pickle

words = pickle.load(open(path, "rb"))
print(words["the"])
