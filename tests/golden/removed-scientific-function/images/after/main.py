import scipy.misc
from PIL import Image
import numpy


def _imread(name, flatten=False, mode=None):
    """An image file as an array, with any palette expanded."""
    image = Image.open(name)
    if mode is None and image.mode == "P":
        mode = "RGBA" if "transparency" in image.info else "RGB"
    if mode is not None:
        image = image.convert(mode)
    if flatten or image.mode == "1":
        image = image.convert("F" if flatten else "L")
    return numpy.array(image)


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


small = _imresize(_imread(path), 0.5)
