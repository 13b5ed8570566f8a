import h5py
import torch
import torch.nn.functional as F
from PIL import Image

hidden = F.dropout(x, 0.5), F.dropout(x, 0.5, training), F.pairwise_distance(a, b)
labels = Image.open("labels.png").resize((8, 8))
with h5py.File("out.h5") as file:
    file.create_dataset("x", data=x)
score = torch.distributions.Bernoulli(p).log_prob(x)
