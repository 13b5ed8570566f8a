class Options:
    def __init__(self, require_grad):
        self.require_grad = require_grad


def prepare(x, options):
    options.require_grad = True
    return x.requires_grad_(options.require_grad)
