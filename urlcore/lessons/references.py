"""The five kinds of relative reference (RFC 3986, sections 4.2 and 5.2)."""

from dataclasses import dataclass

from urlcore.i18n import gettext as _
from urlcore.i18n import gettext_noop
from urlcore.typed.reading import Reading
from urlcore.typed.spelling import SCHEME, shown
from urlcore.url import SPECIAL_SCHEMES, Url

_KINDS = {
    "absolute": (
        gettext_noop("Complete address"),
        gettext_noop("It has a scheme of its own, so the base plays no part."),
    ),
    "network-path": (
        gettext_noop("Relative to the scheme"),
        gettext_noop("It starts with //, so it keeps only the scheme of the base."),
    ),
    "absolute-path": (
        gettext_noop("Relative to the site's top folder"),
        gettext_noop("It starts with /, so it keeps the scheme and host and replaces the path."),
    ),
    "relative-path": (
        gettext_noop("Relative to the folder"),
        gettext_noop("It replaces the file name of the base. Each .. goes up one folder."),
    ),
    "query": (
        gettext_noop("Same page, another query"),
        gettext_noop("It starts with ?, so it keeps the whole path and replaces the query."),
    ),
    "same-document": (
        gettext_noop("Same page"),
        gettext_noop("It is empty or starts with #, so only the fragment changes."),
    ),
}


@dataclass(frozen=True, slots=True)
class Reference:
    """`result` is empty where the reference cannot be resolved."""

    kind: str
    title: str
    explanation: str
    base: str
    result: str


def reference(reading: Reading) -> Reference | None:
    if reading.base is None:
        return None
    kind = _kind(reading.text, reading.base)
    title, explanation = _KINDS[kind]
    result = shown(reading.url.href) if reading.url else ""
    return Reference(kind, _(title), _(explanation), shown(reading.base.href), result)


def _kind(text: str, base: Url) -> str:
    is_special = base.scheme in SPECIAL_SCHEMES
    if is_special:
        text = text.replace("\\", "/")
    if match := SCHEME.match(text):
        text = text[match.end() :]
        # Browsers read `http:page` as relative when the base is an http address too.
        if not is_special or match[1].lower() != base.scheme or text.startswith("//"):
            return "absolute"
    if text.startswith("//"):
        return "network-path"
    by_start = {"/": "absolute-path", "?": "query", "#": "same-document", "": "same-document"}
    return by_start.get(text[:1], "relative-path")
