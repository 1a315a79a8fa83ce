"""The tags that forums put around links, such as `[url=https://example.org/]text[/url]`."""

import re

_NAMES = (
    "b|i|u|s|br|hr|url|link|img|quote|code|color|size|font|list|li|center|left|right|spoiler|"
    r"table|tr|td|h[1-6]|email|video|media|\*"
)
_TARGET = r"""\[(?:url|link)=["']?+((?:[^\s\[\]"]|\[[\w.:]{0,40}\])++)"?\]"""
_LINK = re.compile(rf"{_TARGET}(?:((?:(?!\[(?:url|link)=).){{0,500}}?)\[/(?:url|link)\])?", re.I)
# A query may hold `filter[color]=red`, and before an `@` a tag would hide the real host.
_TAG = re.compile(
    rf"\[/(?:[a-z]++\d?|\*)\](?!@)|\[(?:{_NAMES})(?:=[^\[\]\n]{{0,100}})?\]"
    r"(?!(?:\[\w*+\]){0,5}=|@)",
    re.IGNORECASE,
)


def without_bbcode(text: str) -> str:
    """A link becomes `text<target>`, as in the plain text of a mail, and any other tag a gap."""
    return _without_tags(_LINK.sub(_as_in_mail, text))


def _as_in_mail(link: re.Match[str]) -> str:
    return f"  {_without_tags(link[2] or '').strip()}<{link[1]}>  "


def _without_tags(text: str) -> str:
    # After a single blank, `<target>` would count as the target of the address before it.
    return _TAG.sub("  ", text)
