def first_batch(loaders):
    streams = {name: iter(each) for name, each in loaders.items()}
    return next(streams["source"])
