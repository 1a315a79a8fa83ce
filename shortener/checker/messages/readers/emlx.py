"""Apple Mail's file: the length of a mail, the mail, and a list of its flags."""

import re
from collections.abc import Iterator
from dataclasses import replace

from shortener.checker.messages.files import File
from shortener.checker.messages.readers.mail import is_mail

_LENGTH = re.compile(rb"\d{1,10} *+\r?\n(?=[!-9;-~]++:|From )")
_FLAGS = re.compile(rb"<\?xml [^<>]*+>\s*+(?:<!DOCTYPE plist[^<>]*+>\s*+)?<plist")


def fits(file: File) -> bool:
    if file.format in ("plain", "html") or not (length := _LENGTH.match(file.data)):
        return False
    return is_mail(file.text[length.end() :], "eml")


def read(file: File) -> Iterator[File]:
    """The stated length is wrong once a program has changed the line ends, so it is not used."""
    mail = file.data.partition(b"\n")[2]
    end = max((flags.start() for flags in _FLAGS.finditer(mail)), default=len(mail))
    if not mail.rstrip().endswith(b"</plist>"):
        end = len(mail)
    yield replace(file, data=mail[:end], stated_format="eml")
