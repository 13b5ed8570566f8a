def batches(samples):
    while True:
        try:
            yield samples.pop()
        except IndexError:
            return
