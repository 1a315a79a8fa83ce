"""Reading the QR codes in a picture. Only the unpacking process imports this."""

from collections.abc import Iterator
from contextlib import closing
from io import BytesIO

import zxingcpp
from PIL import Image

from shortener.checker.messages.files import File
from shortener.checker.messages.parts import MAX_MEGAPIXELS, MAX_WEBP_MEGAPIXELS, Kind, Part

FORMATS = ("JPEG", "PNG", "WEBP", "GIF")
QR_CODES = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)
SMALL_SIDE = 400
MID_GREY = 128


def read(file: File) -> Iterator[Part]:
    yield from codes_in(file.data, file.label)


def codes_in(data: bytes, name: str) -> list[Part]:
    try:
        picture = Image.open(BytesIO(data), formats=FORMATS)
        limit = MAX_WEBP_MEGAPIXELS if picture.format == "WEBP" else MAX_MEGAPIXELS
        if picture.width * picture.height > limit * 1_000_000:
            return [Part(Kind.TOO_MANY_PIXELS, name)]
        with closing(picture):
            grey = _in_grey(picture)
        codes = zxingcpp.read_barcodes(grey, QR_CODES, text_mode=zxingcpp.TextMode.Plain)
    except (Image.DecompressionBombError, MemoryError):
        return [Part(Kind.TOO_MANY_PIXELS, name)]
    except (OSError, SyntaxError, ValueError):
        return [Part(Kind.DAMAGED, name)]
    return [Part(Kind.QR_CODE, code.text) for code in codes] or [Part(Kind.NO_CODE, name)]


def _in_grey(picture: Image.Image) -> Image.Image:
    # A JPEG is then decoded straight to grey, in a quarter of the memory.
    picture.draft("L", None)
    if picture.has_transparency_data:
        # Against grey, both a black and a white code with a transparent background stand out.
        layer = picture if picture.mode == "RGBA" else picture.convert("RGBA")
        grey = Image.new("L", picture.size, MID_GREY)
        grey.paste(layer.convert("L"), mask=layer)
    else:
        grey = picture.convert("L")
    if max(grey.size) < SMALL_SIDE:
        # The reader misses codes whose squares are single pixels.
        return grey.resize((grey.width * 3, grey.height * 3), Image.Resampling.NEAREST)
    return grey
