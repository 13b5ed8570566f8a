import tensorflow as tf
import torch


class Cache:
    def __init__(self, volatile=False):
        self.volatile = volatile


def gather(module, args):
    cache = Cache(volatile=True)
    cache.volatile = False
    args.volatile = True
    with module.summon_full_params(volatile=True):
        return tf.Variable(torch.ones(2).numpy(), volatile=True)
