import os
from torch.utils import data, ffi

ffi.create_extension("_ext.pool", "pool.h", "pool.c", relative_to=os.path.abspath(__file__)).build()
