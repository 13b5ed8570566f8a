import torch
from torch.autograd import Variable
import tarfile, io

b = io.BytesIO()
with tarfile.open(fileobj=b, mode="w") as t:
    t.addfile(tarfile.TarInfo("a"))
b.seek(0)


def unused():
    for i in xrange(2):
        pass


def first(archive):
    return archive.next().name


for fn in [first]:
    print(fn(tarfile.open(fileobj=b)), Variable(torch.ones(1)))
