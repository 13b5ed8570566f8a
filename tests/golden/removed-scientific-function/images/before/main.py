import scipy.misc
from scipy.misc import imread, imsave

small = scipy.misc.imresize(imread(path), 0.5)
