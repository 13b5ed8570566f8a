import torch.utils.ffi

ffi = torch.utils.ffi.create_extension("_ext.a", "a.h", "a.c", with_cuda=torch.cuda.is_available())
