import tarfile

from progress.bar import Bar


class Sampler(object):
    def next(self):
        return 1


def run(node, meter, path):
    bar = Bar("training")
    for _ in xrange(3):
        bar.next()
        meter.next()
    return Sampler().next(), tarfile.open(path).next(), node.next, node.next(2)
