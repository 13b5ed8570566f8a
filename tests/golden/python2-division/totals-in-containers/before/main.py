def fresh_totals():
    return {"error": 0, "penalty": 0}


def fresh_pair():
    return [0], [0]


def record(totals, error):
    totals["error"] += error


def filled_by_the_caller(error):
    totals = fresh_totals()
    totals["error"] += error
    for name, total in totals.items():
        print name, total / 10


def filled_after_unpacking(error):
    errors, steps = fresh_pair()
    errors[0] += error
    return errors[0] / 10, steps[0] / 10


def filled_by_a_helper(error):
    totals = {"error": 0}
    record(totals, error)
    return totals["error"] / 10


def filled_as_a_row(error):
    table = [[0, 0], [0, 0]]
    for row in table:
        row[0] += error
    return table[0][0] / 10


def never_filled():
    sizes = {"width": 25}
    return sizes["width"] / 10


class Meter(object):
    def __init__(self):
        self.total = 0

    def mean(self):
        return self.total / 10


def filled_from_outside(error):
    meter = Meter()
    meter.total += error
    return meter.mean()
