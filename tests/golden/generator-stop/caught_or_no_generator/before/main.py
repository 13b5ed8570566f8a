class Empty:
    def __next__(self):
        raise StopIteration


def rows(table):
    for row in table:
        try:
            if not row:
                raise StopIteration
        except StopIteration:
            continue
        yield row
