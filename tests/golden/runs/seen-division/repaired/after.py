import json


def old_div(a, b):
    """`/` as in Python 2, which rounded down between integers."""
    import numbers
    import operator

    is_whole = isinstance(a, numbers.Integral) and isinstance(b, numbers.Integral)
    return a // b if is_whole else operator.truediv(a, b)


options = json.loads('{"width": 7, "rate": 0.5}')


def half(value):
    return old_div(value, 2)


assert [half(options["width"]), half(options["rate"])] == [3, 0.25]
options["width"] = old_div(options["width"], 2)
assert options["width"] == 3
