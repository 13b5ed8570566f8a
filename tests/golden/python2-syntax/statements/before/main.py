import sys

def check((low, high), value):
    if value <> low:
        raise ValueError, "bad " + `value`
    print >>sys.stderr, "checked", value,
    return 0777 + 10L

try:
    check((1, 2), 3)
except ValueError, error:
    print "failed:", error  # stays here
exec "total = 1"
print
print ur"\d"
