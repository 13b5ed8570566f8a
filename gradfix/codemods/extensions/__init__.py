"""C extensions that were built with `torch.utils.ffi`."""
