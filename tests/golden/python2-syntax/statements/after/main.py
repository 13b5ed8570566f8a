import sys

def check(low_high, value):
    low, high = low_high
    if value != low:
        raise ValueError("bad " + repr(value))
    print("checked", value, end=" ", file=sys.stderr)
    return 0o777 + 10

try:
    check((1, 2), 3)
except ValueError as error:
    print("failed:", error)  # stays here
exec("total = 1")
print()
print(r"\d")
