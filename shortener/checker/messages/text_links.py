"""Finding the links in plain text.

After a scheme we take everything up to the next blank, and leave the judging to `urlcore`. Link
finders skip just the odd hosts that deserve a check, such as `https://%65vil.example`.
Linkify decides about a bare name, one at a time, because it is slow on long hostile text.
"""

import quopri
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import regex

import urlcore
from shortener.checker.messages.bbcode import without_bbcode
from shortener.checker.messages.broken_lines import with_links_joined

# Endings of files that are also top-level domains.
FILE_ENDINGS = {"ai", "cc", "java", "md", "mov", "pl", "pm", "ps", "py", "rs", "sh", "so", "zip"}
# In a message, these are more often sites than files.
_SITE_ENDINGS = {"ai", "cc", "pl"}
# Senders capitalise these endings too, and hardly a sentence starts with one of them.
_CAPITALISED_ENDINGS = {"Biz", "Com", "De", "Eu", "Info", "Io", "Net", "Org", "Top", "Uk", "Xyz"}
_ABBREVIATIONS = {"co.kg", "co.ltd", "dr.med", "pvt.ltd"}

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_DEFANGED_DOT = re.compile(r" ?[\[({] ?(?:\.|dot) ?[\])}] ?", re.IGNORECASE)
_DEFANGED_MARK = re.compile(r"[\[({](://|:|/|//|@)[\])}]")
_DEFANGED_SCHEME = re.compile(r"h(?:xx|\*\*|__|\[tt\]|\[xx\])(?=ps?:)", re.IGNORECASE)

# Outlook writes a picture as its address in brackets, with no blank before the next word.
_BRACKETED = re.compile(r"\[https?://[^\s\[\]]++\](?=\w)")

# The stops, commas, brackets and quotation marks of every script, such as `،`, `।` and `》`. Those
# of ASCII, apostrophes and single dashes also occur inside addresses.
_PUNCTUATION = r"(?![\x00-\x7f‘’]) [\p{Terminal_Punctuation}\p{Ps}\p{Pe}\p{Pi}\p{Pf}…¡¿՝｜] | ——"
# Browsers read `。`, `．` and `｡` in a host name as dots.
_IN_LINK = rf"""(?: (?! \]\( | {_PUNCTUATION} ) [^\s<>"] | [。．｡](?=[a-z]) )"""
# Chinese, Japanese and Korean put no blank between a word and an address.
_IN_NAME = r"(?:[^\W\u3040-\u9fff\uac00-\ud7af]|[@%+-]|\ufffd(?=\w))"
# Unlike `re`, `regex` counts combining accents and vowel signs as parts of a word.
_CANDIDATE = regex.compile(
    rf"""
      (?P<scheme> https?:[/\\]++ | (?<![a-z0-9]) [a-z][a-z0-9+-]{{1,30}}+ (?<!http)(?<!https) ://
                | \b(?:javascript|vbscript):(?=\S) | \bdata:(?=[a-z]++/) )
      (?: (?![,;|]https?://|\?) {_IN_LINK} )*+ (?: \? {_IN_LINK}*+ )?
    | (?<!{_IN_NAME}) (?<!\w[./\\])
      (?P<name> {_IN_NAME}++ (?: (?:\.|\[\.\]) (?!https?:) {_IN_NAME}++ )++ )
      (?P<rest> (?::\d++)?
                (?: / (?: (?![,;|]https?://) {_IN_LINK} )*+ | [?\#]\w++= {_IN_LINK}*+ )? )
    """,
    regex.IGNORECASE | regex.VERBOSE,
)
_WEB_SCHEME = re.compile("https?://", re.IGNORECASE)
_IP_ADDRESS = re.compile(r"\d{1,3}(?:\.\d{1,3}){3}")
# What stands between a link's text and its target: `text<target>` or `[text](target)`.
_BEFORE_TARGET = ("<", " <", "](")
# After a slash, an emoji is the name of a short link.
_CLOSING_EMOJI = regex.compile(r"(?<=[a-zA-Z0-9.!])[\p{Extended_Pictographic}\p{EMod}\ufe0f]++$")
_OPENERS = {")": "(", "]": "[", "}": "{"}


class Mention(NamedTuple):
    """One place where a message has a link."""

    address: str
    # The addresses that the link's visible text names.
    shown: tuple[str, ...] = ()


def links_in_text(text: str) -> Iterator[Mention]:
    if "=3D" in text and re.search(r"=\r?\n", text):
        # This was copied from a mail's source, without the headers that say how it is encoded.
        text = quopri.decodestring(text.encode(errors="replace")).decode(errors="replace")
    text = with_links_joined(_tidied(text))
    held, held_end = None, 0
    for start, end, address in _addresses(text):
        is_target = held is not None and text[held_end:start] in _BEFORE_TARGET
        # A mail program makes a link of a whole address even where it is another link's text.
        if held and (not is_target or "://" in held.address):
            yield held
        held, held_end = Mention(address, (held.address,) if held and is_target else ()), end
    if held:
        yield held


def addresses_in(text: str) -> Iterator[str]:
    """For a link's visible text, in which no line is broken."""
    return (address for _start, _end, address in _addresses(_tidied(text)))


def _tidied(text: str) -> str:
    """Undo defanging, except that `[.]` stays as a sign that its writer meant an address."""
    text = _DEFANGED_DOT.sub("[.]", _INVISIBLE.sub("", text))
    text = _DEFANGED_SCHEME.sub("htt", _DEFANGED_MARK.sub(r"\1", text))
    return _BRACKETED.sub(r"\g<0> ", without_bbcode(text))


def _addresses(text: str) -> Iterator[tuple[int, int, str]]:
    for match in _CANDIDATE.finditer(text):
        written = _without_punctuation(match[0], text[match.start() - 1 : match.start()])
        address = written.replace("[.]", ".")
        if match["scheme"]:
            if len(written) <= len(match["scheme"]):
                continue
            is_link = True
        else:
            address = address.strip("_-+")
            is_link = _is_link(match["name"], match["rest"])
        if is_link:
            yield match.start(), match.start() + len(written), address
        elif inner := _WEB_SCHEME.search(address):
            # What we took for a path holds an address, as in `page.php?next=https://…`.
            yield match.start(), match.end(), address[inner.start() :]


def _without_punctuation(text: str, before: str) -> str:
    """Leave out what closes the sentence, the brackets or the emphasis around an address."""
    text = _CLOSING_EMOJI.sub("", text)
    unopened = {end: text.count(end) - text.count(start) for end, start in _OPENERS.items()}
    length = len(text)
    for last in reversed(text):
        if unopened.get(last, 0) > 0:
            unopened[last] -= 1
        elif last not in ".,;:!?'‘’*`…" and not (last == before == "_"):
            break
        length -= 1
    return text[:length]


def _is_link(written: str, rest: str) -> bool:
    name = written.replace("[.]", ".").strip("_-+")
    is_meant = bool(rest) or "[.]" in written or name.lower().startswith("www.")
    if _IP_ADDRESS.fullmatch(name):
        return is_meant
    ending = name.rpartition(".")[2]
    if len(name) > 253 or not ("[.]" in written or urlcore.is_top_level_domain(ending.lower())):
        return False
    if "@" in name:
        return rest.startswith("/")
    # "It was late.So we left" lacks a blank.
    is_sentence = ending.istitle() and ending not in _CAPITALISED_ENDINGS
    is_file = ending.lower() in FILE_ENDINGS - _SITE_ENDINGS
    if not is_meant and (is_sentence or is_file or name.lower() in _ABBREVIATIONS):
        return False
    return is_meant or bool(_linkify().match(name))


@cache
def _linkify() -> Any:
    from linkify_it import LinkifyIt

    # Any ending passes here, because we have looked it up in a list that is kept up to date.
    return LinkifyIt().tlds([r"[^\W\d_]{2,63}"])
