from torch import nn

from blocks import add_block

add_block(nn.Sequential(), "encoder.1", "Done.")
