"""Pictures of QR codes, as a camera or a mail would bring them."""

from io import BytesIO

import segno
from PIL import Image


def code(text, scale=6, **colours):
    file = BytesIO()
    segno.make_qr(text).save(file, kind="png", scale=scale, **colours)
    return Image.open(file)


def photo(*texts, size=(1200, 900), scale=6):
    picture = Image.new("RGB", size, (200, 190, 170))
    for number, text in enumerate(texts):
        tilted = code(text, scale).convert("RGB").rotate(20, expand=True, fillcolor="white")
        picture.paste(tilted, (60 + number * (tilted.width + 40), 100))
    return picture


def saved(picture, format="PNG", **options):
    file = BytesIO()
    picture.save(file, format, **options)
    return file.getvalue()
