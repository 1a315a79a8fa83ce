"""Block lists, plain or zipped."""

import codecs
import io
import zipfile

from shortener.moderation.feed_formats import BadFeed, read_listing
from shortener.screening.models import FeedEntry


def zipped(data, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("list.txt"), data, method)
    return file.getvalue()


SEEDS = [
    b"# A list\nhttps://bad.example/a?b=1\n*.worse.example # why\nbad.example:81/x\n",
    b"127.0.0.1 localhost\r\n0.0.0.0 bad.example b\xc3\xa4d.example\r\n::1 x.example\r\n",
    b'# id,dateadded,url,status\n"1","2024-01-01","http://203.0.113.9:8080/i","online"\n',
    b"1;ftp://bad.example/a;x\n2|http://[2001:db8::1]/|y\n",
    *(zipped(b"bad.example\n" * 3, method) for method in (0, 8, 12, 14)),
]
KEY_LENGTH = FeedEntry._meta.get_field("key").max_length


def check(data):
    keys = _keys(data)
    for key in keys or ():
        assert 0 < len(key) <= KEY_LENGTH, "The database would refuse it."
        assert key.isascii()
        assert key.isprintable()
    if b"PK" not in data and not data.startswith(codecs.BOM_UTF8[:1]):
        assert _keys(codecs.BOM_UTF8 + data) == keys
        assert _keys(zipped(data)) == keys
        assert _keys(data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")) == keys


def _keys(data):
    try:
        return read_listing(io.BytesIO(data)).keys
    except BadFeed:
        return None
