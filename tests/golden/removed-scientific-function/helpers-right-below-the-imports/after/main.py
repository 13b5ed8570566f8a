import scipy.misc
import numpy
from PIL import Image


def _toimage(arr, high=255, low=0, cmin=None, cmax=None, *, mode=None, channel_axis=None):
    """An array as an image. Data that is not uint8 is stretched to the range from low to high."""
    data = numpy.asarray(arr)
    if mode == "F":
        return Image.fromarray(data.astype("float32"))
    if data.dtype != "uint8":
        low, high = float(low), float(high)
        cmin = data.min() if cmin is None else float(cmin)
        cmax = data.max() if cmax is None else float(cmax)
        scale = (high - low) / (float(cmax - cmin) or 1)
        data = (((data - cmin) * scale + low).clip(low, high) + 0.5).astype("uint8")
    if data.ndim == 3:
        axis = data.shape.index(3 if 3 in data.shape else 4) if channel_axis is None else channel_axis
        data = numpy.moveaxis(data, axis, 2)
    return Image.fromarray(data)


def _imresize(arr, size, interp="bilinear", mode=None):
    """An image array resized to (height, width), by a fraction, or by a whole percentage."""
    image = _toimage(arr, mode=mode)
    if numpy.ndim(size) == 0:
        factor = size / 100 if isinstance(size, (int, numpy.integer)) else size
        size = image.height * factor, image.width * factor
    resample = {"nearest": 0, "lanczos": 1, "bilinear": 2, "bicubic": 3, "cubic": 3}[interp]
    return numpy.array(image.resize((int(size[1]), int(size[0])), resample))


def _imsave(name, arr, format=None):
    """Save an array as an image."""
    _toimage(arr, channel_axis=2).save(name, format)


def save(path, image):
    _imsave(path, _imresize(image, 0.5))
