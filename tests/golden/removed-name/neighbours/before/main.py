import imp
import os
import cgitb
import scipy
import scipy.signal
import matplotlib.pyplot as plt
from distutils.core import Extension, setup
from distutils.util import strtobool
from distutils.version import LooseVersion
from PIL import PILLOW_VERSION, Image
from scipy.sparse.linalg.eigen.arpack import eigsh
from sklearn import cross_validation
from sklearn.cross_validation import KFold, train_test_split
from sklearn.externals import joblib
from sklearn.utils.linear_assignment_ import linear_assignment

config = imp.load_source("config", path)
noise = scipy.random.rand(3) * scipy.sqrt(scipy.pi) + scipy.zeros(3)
window = scipy.signal.hamming(8)
colours = plt.cm.get_cmap("jet")
print(os.errno.EEXIST, PILLOW_VERSION, Image.ANTIALIAS, strtobool("y"), LooseVersion("1"))
print(eigsh, joblib, KFold(4, 2), train_test_split(x), linear_assignment(w.max() - w), cross_validation.cross_val_score)
setup(ext_modules=[Extension("a", [])])
