def compare(queue):
    return cmp(queue.pop(), queue.pop())


def view(data, stream):
    return buffer(data, 4) if isinstance(stream, file) else data
