"""Finding the links in HTML, each with the addresses that its visible text names."""

import re
from collections.abc import Iterator
from itertools import islice

import urlcore
from shortener.checker.messages.text_links import Mention, addresses_in, links_in_text
from shortener.fetcher.markup import Element, elements_of

# The most addresses that we take from one link's text.
MAX_SHOWN = 3

# Outlook shows what stands in these comments, and other programs do not.
_CONDITION = re.compile(r"<!--\[if[^\]>]{0,200}\]>", re.IGNORECASE)
# Pasted text can mix tags with `<https://…>` or `<example.org/…>`, which are no tags.
_BRACKETED_ADDRESS = re.compile(r"<(?=h..ps?://|[\w-]++\[?\.)", re.IGNORECASE)
# A mail program that drops this tag shows what is inside it.
_TEMPLATE = re.compile(r"(?<=<)template", re.IGNORECASE)
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*+:", re.IGNORECASE)
_REFRESH = re.compile(r"[\s\d.]*+[;,]?\s*+(?:url\s*+=\s*+)?['\"]?([^'\"]*+)", re.IGNORECASE)
_IGNORED_BY_BROWSERS = re.compile(r"^[\x00- ]++|[\t\r\n]")
_NO_LINKS = ("mailto:", "tel:", "sms:", "cid:", "about:", "#")
_TARGETS = {"iframe": "src", "frame": "src", "embed": "src", "object": "data", "form": "action"}
_NO_TARGET = ("base", "link", "image", "use")
_BLOCKS = re.compile("/?(?:p|div|br|t[dhr]|table|li|h[1-6]|blockquote|pre|hr|center|button|option)")


class HtmlLinks:
    """Iterate over it for the links. Afterwards it says what else it came across."""

    def __init__(self, source: str, *, has_attachments: bool) -> None:
        # A `cid:` picture is attached to the mail, so we have not seen it if we got only the HTML.
        self._pictures_at_hand = ("data:", "cid:") if has_attachments else ("data:",)
        self._source = _TEMPLATE.sub("div", _BRACKETED_ADDRESS.sub("&lt;", source))
        self.has_script = self.has_remote_picture = self.has_relative_link = False

    def __iter__(self) -> Iterator[Mention]:
        for source in dict.fromkeys([self._source, _CONDITION.sub("", self._source)]):
            yield from self._links(source)

    def _links(self, source: str) -> Iterator[Mention]:
        base = _base_of(source)
        running: list[str] = []
        # The target of the open <a> element, and its text so far.
        target, label = "", list[str]()
        for element in elements_of(source, with_end_tags=True):
            name, attributes = element.name.removeprefix("svg:"), element.attributes
            self._notice(name, attributes)
            if name in ("a", "/a") and target:
                yield _labelled(target, label)
                target, label = "", []
            for written in _targets_of(name, element):
                if not (address := self._resolved(written, base)):
                    continue
                if name == "a" and not target:
                    target = address
                    running.append(" ")
                else:
                    yield _labelled(address, [attributes.get("alt", "")])
            if name in ("#text", "textarea", "xmp", "plaintext", "noembed", "noframes"):
                (label if target else running).append(element.text)
            elif _BLOCKS.fullmatch(name):
                (label if target else running).append("\n" if name == "br" else "\n\n")
            elif name == "img" and target:
                label.append(f" {attributes.get('alt', '')} ")
            elif name == "script" and "json" not in attributes.get("type", ""):
                yield from (Mention(each) for each in _quoted_addresses(element.text))
        if target:
            yield _labelled(target, label)
        yield from links_in_text("".join(running))

    def _notice(self, name: str, attributes: dict[str, str]) -> None:
        is_script = name == "script" and "json" not in attributes.get("type", "")
        if is_script or any(each.startswith("on") or each == "srcdoc" for each in attributes):
            self.has_script = True
        if name == "img" and not attributes.get("src", "").startswith(self._pictures_at_hand):
            self.has_remote_picture = True

    def _resolved(self, written: str, base: str) -> str:
        address = _IGNORED_BY_BROWSERS.sub("", written).strip()
        if not address or address.lower().startswith(_NO_LINKS):
            return ""
        if _SCHEME.match(address):
            return address
        if base and (url := urlcore.analyze(address, base).url):
            return url.href
        if address.startswith(("//", "\\\\")):
            return f"https:{address}"
        # Mail programs open `www.example.org` as a site, although it is a relative reference.
        if (site := next(addresses_in(address), "")) and address.startswith(site):
            return address
        self.has_relative_link = True
        return ""


def _base_of(source: str) -> str:
    """The first <base> counts for the whole page, even for the links before it."""
    if "<base" not in source.lower():
        return ""
    bases = (each.attributes for each in elements_of(source) if each.name == "base")
    return next((base["href"] for base in bases if "href" in base), "")


def _targets_of(name: str, element: Element) -> Iterator[str]:
    """Outlook's buttons are shapes such as <v:roundrect>, so `href` counts on any element."""
    attributes = element.attributes
    if name not in _NO_TARGET:
        for key in ("href", "xlink:href", "formaction", _TARGETS.get(name, "")):
            if key in attributes:
                yield attributes[key]
    is_refresh = name == "meta" and attributes.get("http-equiv", "").lower() == "refresh"
    if is_refresh and (refresh := _REFRESH.match(attributes.get("content", ""))):
        yield refresh[1]


def _quoted_addresses(script: str) -> Iterator[str]:
    return (found[0] for found in re.finditer(r"(?<=['\"`])https?://[^\s'\"`]++", script))


def _labelled(address: str, label: list[str]) -> Mention:
    return Mention(address, tuple(islice(addresses_in("".join(label)), MAX_SHOWN)))
