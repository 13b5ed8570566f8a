import pickle

import torch

train, test = pickle.load(open(path, "rb"), encoding="latin1")
images = torch.from_numpy(train[0])
