from cStringIO import StringIO


def encode(image):
    buffer = StringIO()
    image.save(buffer, format="png")
    return buffer.getvalue()
