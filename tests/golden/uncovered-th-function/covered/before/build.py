from torch.utils.ffi import create_extension

create_extension("_ext.a", headers=["src/a.h"], sources=["src/a.c"]).build()
