from helpers import *
print(reduce([1, 2]), long(3).nbytes)
