try:
    pass
except KeyError:
    raw_input("x")
def share(a):
    return len([x for x in a if x]) / len(a)
print(share([1, 0, 0, 1, 1]))
