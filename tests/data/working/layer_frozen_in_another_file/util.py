def freeze(m):
    m.requires_grad_(False)
