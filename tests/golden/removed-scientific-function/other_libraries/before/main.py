import scipy.ndimage
from imageio import imread

small = scipy.ndimage.zoom(imread(path), 0.5)
