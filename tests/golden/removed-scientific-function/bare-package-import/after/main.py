import PIL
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


def picture(array):
    return _toimage(array), PIL.__version__
