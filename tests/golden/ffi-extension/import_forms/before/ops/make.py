def main():
    from torch.utils.ffi import create_extension as describe  # late, since torch is slow to load

    describe("_ext.b", "b.h", "b.c").build()
