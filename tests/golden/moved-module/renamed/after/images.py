from io import BytesIO


def encode(image):
    buffer = BytesIO()
    image.save(buffer, format="png")
    return buffer.getvalue()
