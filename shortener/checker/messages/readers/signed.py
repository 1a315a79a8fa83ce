"""Signatures and keys, and the mail inside an S/MIME envelope. We verify no signature."""

import re
from collections.abc import Iterator

from shortener.checker.messages.files import File
from shortener.checker.messages.parts import Kind, Part

# A CMS structure (RFC 5652) begins with its type, which is 2 if it is merely signed.
_CMS = re.compile(rb"\x30.{1,5}\x06[\x09\x0b]\x2a\x86\x48\x86\xf7\x0d\x01(\x07\x02)?", re.DOTALL)
_PGP_MESSAGE = re.compile(rb"\s*+-----BEGIN PGP MESSAGE")
_DETACHED = re.compile(r"application/(?:x-)?(?:pkcs7-signature|pgp-signature|pgp-keys)")
_ARMOUR = re.compile(rb"\s*+-----BEGIN PGP (?:SIGNATURE|PUBLIC KEY BLOCK)")


def fits(file: File) -> bool:
    return bool(_is_detached(file) or _CMS.match(file.data) or _PGP_MESSAGE.match(file.data))


def _is_detached(file: File) -> bool:
    if file.ending not in ("", "p7s", "asc", "sig", "pgp") or file.format == "plain":
        return False
    if _ARMOUR.match(file.data):
        return True
    is_declared = file.ending == "p7s" or bool(_DETACHED.fullmatch(file.media_type))
    # The first byte of a CMS structure, or of a PGP packet with a signature or a key.
    return is_declared and file.data[:1] in b"\x30\x88\x89\x98\x99\xc2\xc6"


def read(file: File) -> Iterator[Part | File]:
    if _is_detached(file):
        if file.media_type != "application/pgp-keys" and b"KEY BLOCK" not in file.data[:50]:
            yield Part(Kind.FACTS, "signature")
        if _ARMOUR.match(file.data):
            yield Part(Kind.TEXT, file.text)
    elif (envelope := _CMS.match(file.data)) and envelope[1]:
        from asn1crypto.cms import ContentInfo

        content = ContentInfo.load(file.data)["content"]["encap_content_info"]["content"].native
        yield Part(Kind.FACTS, "signature")
        if content:
            yield File(content, stated_format="eml")
    else:
        yield file.unread(Kind.ENCRYPTED)
