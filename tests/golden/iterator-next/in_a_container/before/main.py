def first_batch(loaders):
    streams = {name: iter(each) for name, each in loaders.items()}
    return streams["source"].next()
