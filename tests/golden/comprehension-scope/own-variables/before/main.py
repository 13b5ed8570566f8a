def scale(x, rows):
    x = [2 * x for x in x]
    totals = [sum(row) for row in rows]
    for row in xrange(2):
        totals.append(row)
    return x, totals, [row for row in rows]
