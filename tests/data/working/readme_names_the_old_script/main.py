from metrics import rate
print(rate([1, 0, 1]))
