import torch
import torch_ffi_port

ffi = torch_ffi_port.create_extension("_ext.a", "a.h", "a.c", with_cuda=torch.cuda.is_available())
