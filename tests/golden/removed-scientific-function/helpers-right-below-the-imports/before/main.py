import scipy.misc
def save(path, image):
    scipy.misc.imsave(path, scipy.misc.imresize(image, 0.5))
