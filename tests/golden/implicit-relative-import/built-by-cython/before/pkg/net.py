from util.clock import T
from util.cython_box import area
print("ok")
