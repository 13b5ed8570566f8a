import sys

print("print 'not code'", file=sys.stderr)  # except E, e
try:
    mode = 0o777
except (KeyError, IndexError):
    raise ValueError("`quoted` <> text")
