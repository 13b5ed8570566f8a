import dotted
from named import Variable

print(Variable is dotted.Variable)
