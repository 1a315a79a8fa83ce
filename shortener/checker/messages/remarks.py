"""What we say about a message as a whole: above all, what we could not see."""

import re

from django.utils.formats import number_format
from django.utils.translation import gettext as _

import urlcore
from shortener.checker.messages.html_links import HtmlLinks
from shortener.checker.messages.parts import (
    MAX_CHARACTERS,
    MAX_MEGAPIXELS,
    MAX_PAGES,
    MAX_PARTS,
    MAX_SEARCHED_PAGES,
    MAX_SECONDS,
    MAX_TAGS,
    MAX_WEBP_MEGAPIXELS,
    Kind,
    Part,
)
from urlcore import Finding, Level

MAX_QUOTED_LENGTH = 120


def about_unread(part: Part, *, is_alone: bool) -> Finding:
    """`is_alone` means that such pictures are all that was sent."""
    if part.kind == Kind.NO_CODE:
        if is_alone:
            message = _(
                "We found no QR code in this picture, and we do not read writing in pictures. If "
                "it shows a code, try a sharper picture, taken from straight ahead."
            )
            return Finding("no-qr-code", Level.WARNING, message)
        message = _("It has pictures in which we found no QR code. We do not read writing in them.")
        return Finding("no-qr-code", Level.NOTE, message)
    opening = _("We could not read a part of it, so we have not checked any links there.")
    if part.content:
        opening = _("We could not read all of “%(name)s”, so we may have missed links in it.")
        opening %= {"name": quoted(part.content)}
    code = "message-cut" if part.kind in (Kind.OVER_LIMIT, Kind.TOO_MANY_PAGES) else "unread-part"
    return Finding(code, Level.WARNING, f"{opening} {why_unread(part.kind)}")


def why_unread(kind: Kind) -> str:
    reasons = {
        Kind.OVER_LIMIT: _(
            "The message is too long or too intricate. We read at most %(characters)s characters "
            "of text, %(tags)s HTML tags and %(parts)d parts, for at most %(seconds)d seconds."
        ),
        Kind.DAMAGED: _("The file is damaged."),
        Kind.ENCRYPTED: _("The file is encrypted."),
        Kind.ELSEWHERE: _("The mail only names this file, and does not hold it."),
        Kind.SCRIPT: _("It holds a script or a macro, which we did not run."),
        Kind.UNREADABLE_CODE: _("It seems to show a QR code that we could not decode."),
        Kind.COMPUTED_LINK: _("It puts a link together with a formula, which we did not run."),
        Kind.TOO_MANY_PAGES: _(
            "We search only the first %(searched)d pages or frames for QR codes, and read the "
            "text and links of only the first %(pages)d pages."
        ),
        Kind.TOO_MANY_PIXELS: _(
            "The picture is too large. The limit is %(max)d megapixels, or %(webp)d for WebP."
        ),
        Kind.UNKNOWN: _("We do not read this kind of file."),
    }
    return reasons[kind] % {
        "characters": number_format(MAX_CHARACTERS, force_grouping=True),
        "tags": number_format(MAX_TAGS, force_grouping=True),
        "parts": MAX_PARTS,
        "pages": MAX_PAGES,
        "searched": MAX_SEARCHED_PAGES,
        "seconds": MAX_SECONDS,
        "max": MAX_MEGAPIXELS,
        "webp": MAX_WEBP_MEGAPIXELS,
    }


def about_code_without_link(content: str) -> Finding:
    # The code for a wireless network holds its password.
    shown = re.sub(r"(?<=[:;]P:).+", "••••", content, flags=re.DOTALL)
    message = _("A QR code holds no link, but this text: “%(text)s”") % {"text": quoted(shown)}
    return Finding("qr-code-without-link", Level.NOTE, message)


def about_html(page: HtmlLinks) -> list[Finding]:
    found = []
    if page.has_script:
        message = _("It holds a script, which we did not run. A script can lead anywhere.")
        found.append(Finding("script-not-run", Level.WARNING, message))
    if page.has_remote_picture:
        message = _("It shows pictures from elsewhere, which we did not load or search for codes.")
        found.append(Finding("pictures-not-loaded", Level.NOTE, message))
    if page.has_relative_link:
        message = _("Some links name no site, so we cannot tell where they lead.")
        found.append(Finding("relative-links", Level.NOTE, message))
    return found


def about_cut_list(limit: int) -> Finding:
    message = _(
        "The list is cut: the message has more links than we check at once, which is at most "
        "%(max)d. We have not checked the others."
    )
    return Finding("links-cut", Level.WARNING, message % {"max": limit})


def about_lost_characters() -> Finding:
    message = _(
        "A link has characters that we could not decode, so we may have misread it. Save the file "
        "as UTF-8, or paste its text."
    )
    return Finding("undecodable-link", Level.WARNING, message)


def quoted(text: str) -> str:
    text = " ".join(text[: 2 * MAX_QUOTED_LENGTH].split()).encode(errors="replace").decode()
    return urlcore.visible(
        text if len(text) <= MAX_QUOTED_LENGTH else f"{text[:MAX_QUOTED_LENGTH]}…"
    )
