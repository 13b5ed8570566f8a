import scipy.misc
from scipy.misc import imread

small = scipy.misc.imresize(imread(path), 0.5)
