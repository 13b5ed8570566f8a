log = print
print("%d" % (8 >> 1))
print("a"), print("b")
print("done") or exit()
