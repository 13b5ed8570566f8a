import h5py
import torch
import torch.nn.functional as F
from PIL import Image

hidden = F.dropout(x, 0.5, training=False), F.dropout(x, 0.5, training), F.pairwise_distance(a, b, keepdim=True)
labels = Image.open("labels.png").resize((8, 8), resample=Image.NEAREST)
with h5py.File("out.h5", mode="a") as file:
    file.create_dataset("x", data=x)
score = torch.distributions.Bernoulli(p, validate_args=False).log_prob(x)
