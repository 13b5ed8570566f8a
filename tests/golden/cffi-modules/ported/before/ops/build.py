from torch_ffi_port import create_extension

ffi = create_extension("_ext.a", "a.h", "a.c", package=True, relative_to=__file__)
