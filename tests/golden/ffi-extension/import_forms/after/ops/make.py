def main():
    import os
    import sys
    sys.path.append(os.path.join(os.path.dirname(os.path.abspath(__file__)), ".."))
    from torch_ffi_port import create_extension as describe  # late, since torch is slow to load

    describe("_ext.b", "b.h", "b.c").build()
