import json
import pickle

with open('scores.pkl', 'w') as target:
    pickle.dump([1, 2], target)
print(json.dumps(pickle.load(open('scores.pkl'))))
