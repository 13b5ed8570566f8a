import os
from torch.utils import data
import sys
sys.path.append(os.path.join(os.path.dirname(os.path.abspath(__file__)), "../.."))
import torch_ffi_port as ffi

ffi.create_extension("_ext.pool", "pool.h", "pool.c", relative_to=os.path.abspath(__file__)).build()
