from scipy import misc
from scipy.misc import imread, imresize


def thumbnail(path):
    misc.imsave("small.png", imresize(imread(path, mode="RGB"), (8, 8)))
    return misc.toimage(imread(path), pal=palette)
