import torch

add_docstring(torch.ger, "An alias of outer.")
