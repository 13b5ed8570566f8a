import tensorflow as tf
import torch

grids = range(3), tf.range(0, 3), torch.arange(0, 3)
