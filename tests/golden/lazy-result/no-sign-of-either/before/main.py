def spread(text, log):
    map(log, text)
    values = map(float, text.split())
    return max(values) - min(values)
