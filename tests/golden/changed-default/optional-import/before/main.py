try:
    from PIL import Image as pil
except ImportError:
    pil = None
def thumb(path, size):
    im = pil.open(path)
    return im.resize(size)
print('imported')
