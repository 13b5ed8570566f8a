import h5py


class Default:
    value = 0


def read(entry):
    return entry.value if isinstance(entry, Default) else entry[()]


read(h5py.File("features.h5", "r")["train"])
read(Default())
