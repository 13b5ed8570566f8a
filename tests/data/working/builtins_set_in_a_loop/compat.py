import builtins, sys
for old, new in {"xrange": range, "unicode": str, "long": int, "basestring": (str, bytes)}.items():
    setattr(builtins, old, new)
