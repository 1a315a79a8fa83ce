"""What is sent. `MARK` is in each text, so that it can be found in pages and queries."""

MARK = "zq9"
MARKUP = f"""'"></textarea></title></script>--><{MARK}>" {MARK}=1 ' {MARK}=1 {{0}}%s"""

# Each goes after a value that is in order, which takes it past the first checks.
SUFFIXES = {
    "markup": MARKUP.encode(),
    "NUL": b"zq9\0\r\nzq9: 1",
    "invalid UTF-8 and a lone surrogate": b"zq9\xff\xc0\xed\xa0\x80",
    "overlong": b"zq9" * 20_000,
}
REPLACEMENTS = {
    "script address": b"javascript:zq9()",
    "huge number": b"9" * 19,
    "endless number": b"9" * 5000,
    "odd digit": "²".encode(),
    "last moment": b"9999-12-31T23:59:59-23:00",
    "nothing": b"",
}

# As JSON text, because Python would not write some of them.
JSON_VALUES = [
    *("null", "true", "-1", "1.5", "1e999", "NaN", "9" * 19, "9" * 5000, "{}", "[]", "[[1]]"),
    *('""', '"9999-12-31T23:59:59-23:00"', '"0001-01-01T00:00:00+23:00"'),
    "[" * 900 + "]" * 900,
    "[" * 100_000,
]
JSON_SUFFIXES = [MARKUP, "zq9\0", "zq9\ud800", "zq9" * 20_000]

# The first two can spell a lone surrogate. Python knows the next four, but not as text.
CHARSETS = ["utf-7", "unicode_escape", "hex", "rot13", "idna", "undefined", "utf-16", "zq9"]
SURROGATE_IN_CHARSETS = rb"zq9+2AA-\ud800"


def spoilt(valid=b""):
    yield from ((kind, valid + suffix) for kind, suffix in SUFFIXES.items())
    yield from REPLACEMENTS.items()
