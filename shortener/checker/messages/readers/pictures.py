"""The QR codes in a picture. Only the unpacking process imports this."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from io import BytesIO

import zxingcpp
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from shortener.checker.messages.files import File
from shortener.checker.messages.parts import (
    MAX_MEGAPIXELS,
    MAX_SEARCHED_PAGES,
    MAX_WEBP_MEGAPIXELS,
    Kind,
    Part,
)
from shortener.checker.messages.readers.corner_marks import shows_corner_marks

FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP", "AVIF"]
QR_CODES = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)
SMALL_SIDE = 400
# We try harder on a copy with sides of at most this many pixels.
RETRY_SIDE = 2400
MID_GREY = 128


def read(file: File) -> Iterator[Part]:
    formats = FORMATS
    if file.data[4:8] == b"ftyp":
        import pi_heif

        # Each thread would reserve a share of our limited memory.
        pi_heif.register_heif_opener(decode_threads=1, thumbnails=False)
        formats = [*FORMATS, "HEIF"]
    try:
        with closing(Image.open(BytesIO(file.data), formats=formats)) as picture:
            yield from _codes_in_frames(picture, file.label)
    except (Image.DecompressionBombError, MemoryError):
        yield file.unread(Kind.TOO_MANY_PIXELS)


def _codes_in_frames(picture: Image.Image, name: str) -> Iterator[Part]:
    limit = MAX_WEBP_MEGAPIXELS if picture.format == "WEBP" else MAX_MEGAPIXELS
    # The further frames of a camera's JPEG are previews and depth maps.
    frames = 1 if picture.format == "MPO" else getattr(picture, "n_frames", 1)
    seen = set()
    for frame in range(min(frames, MAX_SEARCHED_PAGES)):
        picture.seek(frame)
        if picture.width * picture.height > limit * 1_000_000:
            raise Image.DecompressionBombError
        grey = in_grey(picture)
        if frames == 1:
            picture.close()
        for part in codes_in(grey, name) or codes_in(_sharpened(grey), name):
            if part.content not in seen or part.kind != Kind.QR_CODE:
                seen.add(part.content)
                yield part
    if frames > MAX_SEARCHED_PAGES:
        yield Part(Kind.TOO_MANY_PAGES, name)
    elif not seen:
        yield Part(Kind.NO_CODE, name)


def _sharpened(grey: Image.Image) -> Image.Image:
    """Blur hides even a code's corner marks from us, while a phone may still read the code."""
    small = grey.reduce(-(-max(grey.size) // SMALL_SIDE))
    return small.filter(ImageFilter.UnsharpMask(max(small.size) / 120, 3000, 0))


def codes_in(grey: Image.Image, name: str) -> list[Part]:
    """There is also a part for a code that we see but cannot decode."""
    if max(grey.size) < SMALL_SIDE:
        # The reader misses codes whose squares are single pixels.
        grey = grey.resize((grey.width * 3, grey.height * 3), Image.Resampling.NEAREST)
    texts, rest = _decoded(grey)
    if not shows_corner_marks(rest):
        return [Part(Kind.QR_CODE, text) for text in texts]
    # Enlarging helps with small squares, and blurring with dots, noise and thin gaps.
    larger = ImageOps.autocontrast(ImageOps.contain(rest, (RETRY_SIDE, RETRY_SIDE)))
    for attempt in (larger, larger.filter(ImageFilter.BoxBlur(2)), larger.reduce(3)):
        more, rest = _decoded(attempt)
        texts += more
        if more and not shows_corner_marks(rest):
            return [Part(Kind.QR_CODE, text) for text in dict.fromkeys(texts)]
    found = [Part(Kind.QR_CODE, text) for text in dict.fromkeys(texts)]
    return [*found, Part(Kind.UNREADABLE_CODE, name)]


def codes_in_grid(rows: Sequence[bytearray], name: str) -> list[Part]:
    """The rows hold shades of grey, and look like a code. Their cells need not be square."""
    width = max(map(len, rows))
    shades = b"".join(row.ljust(width, b"\xff") for row in rows)
    grey = ImageOps.autocontrast(Image.frombytes("L", (width, len(rows)), shades))
    drawn = grey.crop(ImageOps.invert(grey).getbbox())
    square = drawn.resize((max(drawn.size) * 4,) * 2, Image.Resampling.NEAREST)
    for attempt in (
        square,
        drawn.resize((drawn.width * 4, drawn.height * 4), Image.Resampling.NEAREST),
    ):
        if found := codes_in(ImageOps.expand(attempt, 32, fill=255), name):
            return found
    return [Part(Kind.UNREADABLE_CODE, name)]


def _decoded(grey: Image.Image) -> tuple[list[str], Image.Image]:
    """The texts of the codes, and a copy of the picture without those codes."""
    codes = zxingcpp.read_barcodes(grey, QR_CODES, text_mode=zxingcpp.TextMode.Plain)
    factor = -(-max(grey.size) // RETRY_SIDE)
    rest = grey.reduce(factor)
    for code in codes:
        at = code.position
        corners = (at.top_left, at.top_right, at.bottom_right, at.bottom_left)
        outline = [(corner.x / factor, corner.y / factor) for corner in corners]
        ImageDraw.Draw(rest).polygon(outline, fill=MID_GREY)
    return [code.text for code in codes], rest


def in_grey(picture: Image.Image) -> Image.Image:
    # A JPEG is then decoded straight to grey, in a quarter of the memory.
    picture.draft("L", None)
    if picture.mode.startswith("I"):
        # Converting 16 bits to 8 would make nearly every shade white.
        return picture.convert("I").point(lambda shade: shade / 256).convert("L")
    if not picture.has_transparency_data:
        return picture.convert("L")
    # Against grey, both a black and a white code with a transparent background stand out.
    layer = picture if picture.mode == "RGBA" else picture.convert("RGBA")
    grey = Image.new("L", picture.size, MID_GREY)
    grey.paste(layer.convert("L"), mask=layer)
    return grey
