"""Small PDF and Office files, written by hand."""

import struct
from io import BytesIO
from zipfile import ZipFile

import segno

NAMESPACES = 'xmlns:w="urn:w" xmlns:r="urn:r" xmlns:a="urn:a"'


def pdf(*contents, page="", catalog="", trailer="", objects=()):
    """One page for each content. Further objects are numbered from 100."""
    kids = " ".join(f"{1000 + 2 * number} 0 R" for number in range(len(contents)))
    numbered = {
        1: f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        2: f"<</Type/Pages/Kids[{kids}]/Count {len(contents)}/MediaBox[0 0 595 842]>>",
        **dict(enumerate(objects, 100)),
    }
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for number, content in enumerate(contents):
        own = 1000 + 2 * number
        numbered[own] = f"<</Type/Page/Parent 2 0 R/Contents {own + 1} 0 R{font}{page}>>"
        numbered[own + 1] = stream(content)
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in numbered.items())
    return f"%PDF-1.7\n{body}trailer<</Root 1 0 R{trailer}>>\n%%EOF".encode()


def stream(content):
    return f"<</Length {len(content)}>>stream\n{content}\nendstream"


def line(text, height=700):
    return f"BT /F 12 Tf 100 {height} Td ({text}) Tj ET\n"


def squares(text, side=1.5):
    rows = enumerate(segno.make_qr(text).matrix)
    dark = [(x, y) for y, row in rows for x, is_dark in enumerate(row) if is_dark]
    return "".join(f"{100 + x * side} {150 - y * side} {side} {side} re f\n" for x, y in dark)


def office(body="", relationships=(), members=None):
    """A relationship is a type and a target, and has its position as its ID."""
    listed = "".join(
        f'<Relationship Id="{number}" Type="urn:x/{use}" Target="{target}"'
        + (' TargetMode="External"/>' if ":" in target else "/>")
        for number, (use, target) in enumerate(relationships)
    )
    with ZipFile(file := BytesIO(), "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.writestr("word/document.xml", f"<w:document {NAMESPACES}>{body}</w:document>")
        archive.writestr("word/_rels/document.xml.rels", f"<Relationships>{listed}</Relationships>")
        for name, data in (members or {}).items():
            archive.writestr(f"word/{name}", data)
    return file.getvalue()


def compound_file(streams):
    """The container of an Outlook file (MS-CFB), with streams of up to 64 bytes, by their paths."""
    none, end = 0xFFFFFFFF, 0xFFFFFFFE
    folders = {path.rsplit("/", up)[0] for path in streams for up in range(1, 9) if "/" in path}
    paths = ["", *sorted(folders), *streams]

    def first_in(folder, after):
        inside = (at for at, path in enumerate(paths) if path.rpartition("/")[0] == folder)
        return next((at for at in inside if at > after), none)

    def entry(at, path):
        folder, _slash, name = (path or "Root Entry").rpartition("/")
        kind, start, size = (1, 0, 0) if path else (5, 2, 4096)
        if path in streams:
            kind, start, size = 2, at, len(streams[path])
        links = none, first_in(folder, at) if path else none, first_in(path, 0)
        name = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBB3I36xIQ", name, len(name), kind, 1, *links, start, size)

    signature = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
    sizes, places = (62, 4, 0xFFFE, 12, 6), (1, 1, 1, 0, 4096, 3, 1, end, 0, 0)
    sectors = [
        struct.pack("<8s16x5H6x10I", signature, *sizes, *places).ljust(512, b"\xff"),
        struct.pack("<4I", 0xFFFFFFFD, end, end, end).ljust(4096, b"\xff"),
        b"".join(entry(at, path) for at, path in enumerate(paths)),
        b"".join(streams.get(path, b"").ljust(64, b"\0") for path in paths),
        struct.pack("<I", end) * len(paths),
    ]
    return b"".join(sector.ljust(4096, b"\0") for sector in sectors)
