def spread(tensor):
    return tensor
