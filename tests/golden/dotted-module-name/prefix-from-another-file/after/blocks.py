from torch import nn


def add_block(stack, prefix, note):
    print(note)
    stack.add_module(prefix + "_linear", nn.Linear(2, 2))
