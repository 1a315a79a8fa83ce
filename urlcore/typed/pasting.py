"""Undoing what copying and pasting does to an address, and noticing what cannot be undone."""

import html
import re
import unicodedata
from urllib.parse import unquote

import regex

from urlcore.characters import INVISIBLE, INVISIBLE_CLASS
from urlcore.hosts.sites import is_top_level_domain
from urlcore.policy import DANGEROUS_SCHEMES, Policy
from urlcore.typed.spelling import MAILBOX_SCHEMES, SCHEME, split
from urlcore.url import SPECIAL_SCHEMES
from urlcore.words import words

_LEADING_BLANKS = regex.compile(rf"[ {INVISIBLE_CLASS}]*", regex.V1)
_TRAILING_BLANKS = regex.compile(rf"[ {INVISIBLE_CLASS}]*", regex.V1 | regex.REVERSE)
# An emoji can end in invisible characters (a variation selector, or the tags of a flag). At the end
# of an address, these must not be trimmed.
_EMOJI_ENDING = regex.compile(
    r"(?<=\p{Extended_Pictographic})(?:[\ufe0e\ufe0f]|[\U000e0061-\U000e007a]{1,8}\U000e007f)"
)
_ENCLOSURES = words("""<> "" '' `` “” ‘’ „“ „” ‚‘ ”” «» »« ‹› ›‹ 「」 『』""")

_DEFANGED_SCHEME = re.compile(r"^(?:h(?:xx|\*\*|__|\[tt\]|\[xx\])p(s?)|(fxp))(?=:)", re.IGNORECASE)
_DEFANGED_MARK = re.compile(r" ?[\[({] ?(\.|dot|:|://|:/|/|//|@|at) ?[\])}] ?", re.IGNORECASE)
_MARK_WORDS = {"dot": ".", "at": "@"}

_PORT_FOLLOWS = re.compile(r"[0-9]++(?:[/\\?#]|$)")
_PASSWORD_FOLLOWS = re.compile(r"[^/\\?#@ ]*+@")
_FULL_START = re.compile(r"[\W_]{0,3}(?:[a-z][a-z0-9+.-]{1,30}://|mailto:)", re.IGNORECASE)
_BARE_DOMAIN = re.compile(r"(?:[\w-]++\.)++([a-z]{2,24})([/?#]|[,;]?$)")
_RUN_ON_ADDRESS = re.compile(r"[\w,;|>\"')](?<!_)[<\"']?https?://", re.IGNORECASE)
_WORD = re.compile(r"(\s*)(\S+)")


def trim(text: str) -> str:
    """Remove blanks and invisible characters from both ends."""
    if text.isascii() and text.isprintable():
        return text.strip()
    leading, trailing = _LEADING_BLANKS.match(text), _TRAILING_BLANKS.match(text)
    start, end = leading.end() if leading else 0, trailing.start() if trailing else len(text)
    emoji = _EMOJI_ENDING.match(text, end)
    return text[start : emoji.end() if emoji else end]


def unenclose(text: str) -> str:
    """Remove one pair of angle brackets or quotation marks."""
    return trim(text[1:-1]) if len(text) > 1 and text[0] + text[-1] in _ENCLOSURES else text


def refang(text: str) -> str:
    """Restore an address that was made unclickable ("defanged"), like `hxxps://example[.]org`.

    Brackets are ordinary in a path or query, so the text is changed only if its scheme or host is
    defanged.
    """
    mark = _DEFANGED_MARK.search(text)
    if not mark and not _DEFANGED_SCHEME.match(text):
        return text
    spelling = split(text if SCHEME.match(text) else f"https://{text}")
    head_length = len(text) - len(spelling.path) - len(spelling.tail)
    if mark and mark.start() >= head_length and not _DEFANGED_SCHEME.match(text):
        return text
    text = _DEFANGED_MARK.sub(lambda m: _MARK_WORDS.get(m[1].lower(), m[1]), text)
    return _DEFANGED_SCHEME.sub(lambda m: "ftp" if m[2] else f"http{m[1].lower()}", text)


def dangerous_scheme(text: str) -> str | None:
    """The dangerous scheme that `text` starts with, in a spelling that any program might read."""
    if text.startswith(("https://", "http://")):
        return None
    head = INVISIBLE.sub("", text).replace(" ", "")[:500]
    head = unicodedata.normalize("NFKC", unquote(html.unescape(head)))
    name, colon, _rest = INVISIBLE.sub("", head).replace(" ", "").casefold().partition(":")
    return name if colon and name in DANGEROUS_SCHEMES else None


def has_scheme(text: str, policy: Policy) -> bool:
    """Tell `tel:5550100` from `example.org:8080` and `anna:secret@example.org`."""
    match = SCHEME.match(text)
    if not match:
        return False
    name, rest = match[1].lower(), text[match.end() :]
    if name in policy.schemes or name in SPECIAL_SCHEMES or name in DANGEROUS_SCHEMES:
        return True
    if _PORT_FOLLOWS.match(rest):
        return "." not in name and name != "localhost"
    if name in MAILBOX_SCHEMES or rest.startswith("/"):
        return True
    is_domain = "." in name and is_top_level_domain(name.rpartition(".")[2])
    return not (is_domain or _PASSWORD_FOLLOWS.match(rest))


def holds_several(text: str) -> bool:
    """Whether the text holds two addresses with whitespace between them.

    An address inside another one's query is ordinary, and does not count.
    """
    if " " not in text and text.isprintable():
        return False
    seen = in_query = False
    previous = ""
    for gap, word in _WORD.findall(text.rstrip()):
        if seen and _starts_another(word, gap, previous, in_query):
            return True
        seen = seen or bool(_FULL_START.match(word) or _domain_ending(word) is not None)
        in_query = in_query or (seen and "?" in word)
        previous = word
    return False


def _starts_another(word: str, gap: str, previous: str, in_query: bool) -> bool:
    # Mail programs break long addresses anywhere, even right before an inner one.
    wrapped = " " not in gap
    if previous.endswith("//") or (wrapped and previous.upper().endswith(("=", "%3D", "%2F"))):
        return False
    if _FULL_START.match(word):
        return True
    ending = _domain_ending(word)
    if ending is None or (in_query and not wrapped):
        return False
    before = previous.rpartition("://")[2]
    if "/" not in before:  # Either a whole host, or half of one.
        return _domain_ending(before) is not None
    # After a path, `my file.zip` is a file name.
    return word.startswith("www.") or (ending == "/" and not in_query)


def _domain_ending(word: str) -> str | None:
    """What follows a real domain name at the start of `word`; None if there is none."""
    match = _BARE_DOMAIN.match(word)
    return match[2] if match and is_top_level_domain(match[1]) else None


def holds_run_together(text: str) -> bool:
    """Whether a second address follows the first without a blank, before any query."""
    if text.count("://") < 2:
        return False
    half = len(text) // 2
    rest = text.partition("://")[2].partition("?")[0].partition("#")[0]
    return text[:half] == text[half:] or bool(_RUN_ON_ADDRESS.search(rest))
