try:
    from torch.utils.ffi import create_extension
except ImportError:
    from torch.utils.cpp_extension import load as create_extension

create_extension("a", ["a.c"])
