import pickle

import torch

train, test = pickle.load(open(path, "rb"))
images = torch.from_numpy(train[0])
