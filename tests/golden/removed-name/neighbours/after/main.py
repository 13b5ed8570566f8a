import os
import scipy
import scipy.signal
import matplotlib.pyplot as plt
from setuptools import Extension, setup
from distutils.util import strtobool
from distutils.version import LooseVersion
from PIL import __version__, Image
from scipy.sparse.linalg import eigsh
from sklearn.cross_validation import KFold
from sklearn.model_selection import train_test_split
import joblib
import sklearn.model_selection
import errno
import numpy


def _load_source(name, pathname):
    """Import a source file as the module of this name."""
    import sys
    from importlib import machinery, util

    spec = util.spec_from_file_location(name, pathname, loader=machinery.SourceFileLoader(name, pathname))
    module = sys.modules.setdefault(name, util.module_from_spec(spec))
    spec.loader.exec_module(module)
    return module


def _strtobool(val):
    """1 for a word that means yes, and 0 for one that means no."""
    if val.lower() in ("y", "yes", "t", "true", "on", "1"):
        return 1
    if val.lower() in ("n", "no", "f", "false", "off", "0"):
        return 0
    raise ValueError("invalid truth value %r" % val)


config = _load_source("config", path)
noise = numpy.random.rand(3) * numpy.lib.scimath.sqrt(numpy.pi) + numpy.zeros(3)
window = scipy.signal.windows.hamming(8)
colours = plt.get_cmap("jet")
print(errno.EEXIST, __version__, Image.LANCZOS, _strtobool("y"), LooseVersion("1"))
print(eigsh, joblib, KFold(4, 2), train_test_split(x), numpy.transpose(scipy.optimize.linear_sum_assignment(w.max() - w)), sklearn.model_selection.cross_val_score)
setup(ext_modules=[Extension("a", [])])
