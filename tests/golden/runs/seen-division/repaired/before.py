import json

options = json.loads('{"width": 7, "rate": 0.5}')


def half(value):
    return value / 2


assert [half(options["width"]), half(options["rate"])] == [3, 0.25]
options["width"] /= 2
assert options["width"] == 3
