from starred import *

print(isinstance(noise, Variable))
