"""Spelling the addresses in a text so that no program turns them into links."""

import re
from collections.abc import Iterable

import urlcore
from urlcore import Url

# Browsers also take the three full stops of East Asian scripts for dots.
_DOTS = ".。．｡"
_DOTTED_NAME = re.compile(rf"(?<![\w-])[\w-]++(?:[{_DOTS}][\w-]++)++")
_WEB_SCHEME = re.compile(r"(?<=h)tt(?=ps?(?::|%3A|%253A))", re.IGNORECASE)
_OTHER_SCHEME = re.compile(r"(?<!hxxp)(?<!hxxps):(?=//)", re.IGNORECASE)
_NUMBERS = re.compile(r"(?<!\d)\d++(?:\.\d++){3}")


def defanged(text: str, known: Iterable[Url]) -> str:
    """`hxxps://example[.]org` for `https://example.org`, wherever in the text it stands.

    File names such as `setup.exe` stay as they are. The hosts and schemes of the `known`
    addresses are defanged even if they are not real ones.
    """
    known = list(known)
    endings = {url.host.rstrip(".").rpartition(".")[2] for url in known}

    def bracket_dots(match: re.Match[str]) -> str:
        # Some wrappers write `_` or `-` where an escape would have `%`.
        words = re.split(rf"[{_DOTS}]", match[0].lower())[1:]
        is_host = _NUMBERS.search(match[0]) or any(
            ending in endings or urlcore.is_top_level_domain(ending)
            for word in words
            for ending in (word, re.split("[_-]", word)[0])
        )
        return re.sub(rf"[{_DOTS}]", "[.]", match[0]) if is_host else match[0]

    text = _OTHER_SCHEME.sub("[:]", _WEB_SCHEME.sub("xx", _DOTTED_NAME.sub(bracket_dots, text)))
    for scheme in {url.scheme for url in known} - {"http", "https"}:
        text = text.replace(f"{scheme}:", f"{scheme}[:]")
    return text
