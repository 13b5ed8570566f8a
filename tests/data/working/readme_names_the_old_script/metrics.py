def rate(xs):
    return len([x for x in xs if x]) / len(xs)
