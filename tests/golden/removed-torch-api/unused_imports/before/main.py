import torch._six
import torch.legacy.nn as legacy
import torch.tensor as tensor
from torch.utils.data.dataloader import DataLoader, _DataLoaderIter

loader = DataLoader(torch.ones(3))
