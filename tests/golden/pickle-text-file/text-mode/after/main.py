import json
import pickle

with open('scores.pkl', 'wb') as target:
    pickle.dump([1, 2], target)
print(json.dumps(pickle.load(open('scores.pkl', 'rb'))))
