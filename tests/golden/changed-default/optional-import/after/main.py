try:
    from PIL import Image as pil
    import PIL.Image
except ImportError:
    pil = None
def thumb(path, size):
    im = pil.open(path)
    return im.resize(size, resample=PIL.Image.NEAREST)
print('imported')
