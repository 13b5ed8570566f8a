"""Stands for a library whose classes are out of sight."""


def make_class():
    methods = {
        "__init__": lambda self, diagonal: vars(self).update(diagonal=diagonal),
        "__mul__": lambda self, other: type(self)(self.diagonal * other),
        "solve": lambda self, targets: targets / self.diagonal,
        "cholesky": lambda self: self.diagonal.sqrt(),
    }
    return type("Diagonal", (), methods)
