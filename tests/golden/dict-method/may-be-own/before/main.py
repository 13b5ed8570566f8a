class Registry(object):
    def iteritems(self):
        return []


def show(table):
    for name, value in table.iteritems():
        print(name, value)
