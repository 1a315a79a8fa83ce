"""Telling one pasted address, however damaged, from a message."""

import re
from itertools import islice

import urlcore
from shortener.checker.messages.bbcode import without_bbcode
from shortener.checker.messages.broken_lines import NUMBER
from shortener.checker.messages.text_links import links_in_text

_SPACED_MARK = re.compile(r" ?([\[({]) ?(\.|dot|:|://|@|at) ?([\])}]) ?", re.IGNORECASE)
# Chinese and Japanese are written without blanks.
_UNSPACED_SENTENCE = re.compile("[^/]*?[\u3040-\u9fff][^/]*?(?:https?://|www\\.)|.*[，、！]")
_GREETING = re.compile(r"[A-ZÄÖÜ][a-zäöüß]+[,.!]?")
_WORD_BEFORE_LINK = re.compile(r"[A-ZÄÖÜ][a-zäöüß]+:https?://")
_ENDS_LIKE_AN_ADDRESS = re.compile(r"[/=&%]|\w\.\w{2,4}$")


def is_one_address(text: str) -> bool:
    """Whether /expand should explain the text as it stands, instead of looking for links in it."""
    lines = [line.strip() for line in _SPACED_MARK.sub(r"\1\2\3", text).strip().splitlines()]
    words = " ".join(lines).split(maxsplit=urlcore.MAX_LENGTH)
    if len(text) > urlcore.MAX_LENGTH or not words:
        return len(words) <= 1
    analysis = urlcore.analyze(text)
    url, problem = analysis.url, analysis.error and analysis.error.code
    mentions = list(islice(links_in_text(text), 2))
    found = [each.address for each in mentions]
    # Inside one whole address, such as `https://example.org/a[b]`, brackets are no tags.
    if found and without_bbcode(text) != text and ("[/" in text or not (url and url.host)):
        return False
    if len(words) == 1:
        is_list = problem == "several-urls" and len(found) > 1
        # Examples are `bank.com<https://evil.example>` and `Pay:https://evil.example`.
        has_text = not (url and url.host) and (
            any(each.shown for each in mentions) or _WORD_BEFORE_LINK.match(words[0])
        )
        return not (is_list or has_text or (found and _UNSPACED_SENTENCE.match(words[0])))
    # "Data: see below" and "Note: your parcel…" only look as if they began with a scheme.
    if problem == "several-urls" or words[0].endswith(":"):
        return False
    if problem == "dangerous-scheme":
        return True
    if url is None or not url.host:
        # Examples are `tel:+1 555 0100` and `https://exa mple.org`.
        has_scheme = re.match(r"[a-z][a-z+.-]*:|\.{0,2}/", words[0]) is not None
        is_whole = any("." in each and (url or each in words[0]) for each in found)
        return len(lines) == 1 and has_scheme and not is_whole
    if len(lines) > 1:
        is_broken = all(line and " " not in line for line in lines)
        # After `=`, a second address is the one that the first wraps.
        is_list = len(found) > 1 and not any(line.endswith("=") for line in lines[:-1])
        has_text = any(map(_GREETING.fullmatch, lines)) or any(map(NUMBER.fullmatch, lines[1:]))
        return is_broken and not is_list and not has_text
    # A browser takes `https://bank.com @evil.example` for one address, and goes to the second site.
    if url.username and len(words) == 2 and (words[1].startswith("@") or "/" in words[1]):
        return True
    # A file name or a search may have blanks in it.
    has_path = "/" in words[0].replace("//", "") or "?" in words[0]
    return (has_path and len(found) <= 1) and (
        len(words) == 2 or "?" in words[0] or bool(_ENDS_LIKE_AN_ADDRESS.search(words[-1]))
    )
