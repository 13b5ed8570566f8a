"""The parts of the module that takes the place of `torch.utils.ffi` in a user's project.

gradfix only reads these files, and joins them into one. So they may import torch, and their names must not clash.
"""
