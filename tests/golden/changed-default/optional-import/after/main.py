try:
    import PIL.Image
    from PIL import Image as pil
except ImportError:
    pil = None
def thumb(path, size):
    im = pil.open(path)
    return im.resize(size, resample=PIL.Image.NEAREST)
print('imported')
