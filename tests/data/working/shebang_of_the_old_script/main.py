from stats import share
print(share([1, 0, 0, 1, 1]))
