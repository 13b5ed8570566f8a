import numpy as np
import torch

q, r = np.linalg.qr(a)
lower = torch.linalg.cholesky(a) + operator.cholesky()
shapes = {torch.ger: "matrix", torch.outer: "matrix"}
