"""Collects what a page that asks for a secret says about whose it is. `urlcore` judges that."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from urlcore import Clue, InvalidUrl, PageFacts, Source, Url, parse

from .markup import Element
from .secret_fields import SecretField, secret_fields

MAX_CLUE_LENGTH = 200
MAX_CLUES_OF_A_SOURCE = 6
MAX_HOST_LENGTH = 254

_METAS = {
    "og:title": Source.TITLE,
    "og:site_name": Source.SITE_NAME,
    "application-name": Source.SITE_NAME,
    "apple-mobile-web-app-title": Source.SITE_NAME,
    "copyright": Source.COPYRIGHT,
    "og:url": Source.CANONICAL,
    "og:image": Source.METADATA,
    "twitter:image": Source.METADATA,
}
_RELATIONS = {
    "canonical": Source.CANONICAL,
    "icon": Source.ICON,
    "apple-touch-icon": Source.ICON,
    "apple-touch-icon-precomposed": Source.ICON,
    "stylesheet": Source.STYLE,
    **dict.fromkeys(
        ("alternate", "search", "shortlink", "manifest", "pingback", "image_src"), Source.METADATA
    ),
}
_ADDRESS_ATTRIBUTES = {
    "a": ("href", Source.LINK),
    "area": ("href", Source.LINK),
    "base": ("href", Source.CANONICAL),
    "form": ("action", Source.FORM),
    "img": ("src", Source.FILE),
    "input": ("src", Source.FILE),
    "script": ("src", Source.FILE),
}
# From this many different addresses on one site, they are more than a badge or a reference.
_MANY = {Source.FILE: (3, Source.MANY_FILES), Source.LINK: (5, Source.MANY_LINKS)}
_COPYRIGHT = re.compile(r"©|\(c\)|copyright", re.IGNORECASE)
# The words beside the logo of someone else's service, as in "Sign in with Google".
_OFFER = re.compile(
    r"\b(?:with|using|via|mit|über|avec|con|powered|accept(?:ed|s)?|partners?|follow)\b",
    re.IGNORECASE,
)
_GREETING = re.compile(r"\s*(?:welcome to|willkommen|(?:sign|log) ?(?:in|on) to) .{1,50}", re.I)
_SIGN_IN_TITLE = re.compile(r"(?:^|[|–—·:-] )(?:(?:sign|log)[ -]?(?:in|on)|anmeld)", re.I)
_NEARBY = 4
_LONGEST_NAME = 40
_FEWEST_LINKS_IN_MENU = 8
# An article has at least this many letters in paragraphs of at least that length.
_ARTICLE_LENGTH, _PARAGRAPH_LENGTH = 2000, 200


def page_facts(elements: Sequence[Element], url: Url, base: Url) -> PageFacts | None:
    """None unless the page asks for a secret. `elements` must include end tags."""
    if not (fields := list(secret_fields(elements))):
        return None
    # Only hosts matter here, and a long base would be parsed again for each address on the page.
    origin = _origin(base) or _origin(url)
    field, receiver = _most_telling(fields, url, origin)
    above = elements[: fields[-1].position]
    greetings = [Clue(Source.HEADING, text) for text in _texts(above) if _GREETING.fullmatch(text)]
    found = [*_clues_in(elements), *greetings[:1], *_logo(above)]
    texts = [
        Clue(source, " ".join(value.split())[:MAX_CLUE_LENGTH])
        for source, value in found
        if source.is_text and value.strip()
    ]
    addresses = _elsewhere([each for each in found if not each.source.is_text], url, origin)
    by_source = defaultdict(list)
    for clue in dict.fromkeys([*texts, *addresses]):
        by_source[clue.source].append(clue)
    clues = tuple(clue for same in by_source.values() for clue in same[:MAX_CLUES_OF_A_SOURCE])
    # Small print does not make an article of a page that calls itself "Sign in".
    is_named = any(_SIGN_IN_TITLE.search(each.value) for each in by_source[Source.TITLE])
    is_article = not is_named and _is_article(elements, fields[0])
    return PageFacts(field.secret, receiver, clues, is_article)


def _most_telling(fields: list[SecretField], url: Url, origin: str) -> tuple[SecretField, str]:
    """A field whose form goes to another site, with that site's origin; or else the first."""
    for field in fields:
        for action in filter(None, field.actions):
            with suppress(InvalidUrl):
                target = parse(action, origin)
                if target.scheme == "mailto":
                    return field, "mailto:"
                if _origin(target) and _site(target) != _site(url):
                    return field, _origin(target)
    return fields[0], ""


def _clues_in(elements: Sequence[Element]) -> Iterator[Clue]:
    title = _first_text(elements, "title")[:MAX_CLUE_LENGTH]
    yield Clue(Source.TITLE, title)
    yield Clue(Source.HEADING, _first_text(elements, "h1"))
    for at, element in enumerate(elements):
        attributes = element.attributes
        if element.name == "meta":
            name = attributes.get("property") or attributes.get("name", "")
            source, content = _METAS.get(name.lower()), attributes.get("content", "")
            # The title for social networks is often the title without the site's name.
            if source and not (source == Source.TITLE and content in title):
                yield Clue(source, content)
        elif element.name == "link":
            relations = attributes.get("rel", "").lower().split()
            for source in dict.fromkeys(filter(None, map(_RELATIONS.get, relations))):
                yield Clue(source, attributes.get("href", ""))
        elif element.name in _ADDRESS_ATTRIBUTES:
            name, source = _ADDRESS_ATTRIBUTES[element.name]
            yield Clue(source, attributes.get(name, ""))
        elif element.name == "#text" and (sign := _COPYRIGHT.search(element.text)):
            # The owner's name is often a link of its own, or stands before the sign.
            is_named_first = sign[0] == "©" and sign.start() <= _LONGEST_NAME
            start = 0 if is_named_first else sign.start()
            notice = [element.text[start:], *_texts(elements[at + 1 : at + 3])]
            yield Clue(Source.COPYRIGHT, " ".join(notice))


def _first_text(elements: Sequence[Element], name: str) -> str:
    start = next((at for at, each in enumerate(elements) if each.name == name), len(elements))
    inside = elements[start : start + 5 * _NEARBY]
    end = next((at for at, each in enumerate(inside) if each.name == f"/{name}"), None)
    return " ".join(each.text for each in inside[:end] if each.name in (name, "#text"))


def _texts(elements: Sequence[Element]) -> list[str]:
    return [each.text[:MAX_CLUE_LENGTH] for each in elements if each.name == "#text"]


def _logo(elements: Sequence[Element]) -> Iterator[Clue]:
    """The first picture above the form, and the first that calls itself a logo."""
    pictures = [
        each.attributes
        for at, each in enumerate(elements)
        if each.name == "img" or each.attributes.get("role") == "img"
        if not _is_offer(elements, at)
    ]
    logos = [each for each in pictures if "logo" in " ".join(each.values()).lower()]
    for picture in (*logos[:1], *pictures[:1]):
        label = picture.get("alt") or picture.get("aria-label") or picture.get("title", "")
        yield Clue(Source.LOGO_TEXT, label)
        yield Clue(Source.LOGO, picture.get("src", ""))


def _is_offer(elements: Sequence[Element], at: int) -> bool:
    before, after = elements[max(0, at - _NEARBY) : at], elements[at + 1 : at + 3]
    words = [elements[at].attributes.get("alt", ""), *_texts(before)[-1:], *_texts(after)]
    return any(each.name == "button" for each in before) or any(map(_OFFER.search, words))


def _elsewhere(clues: list[Clue], url: Url, origin: str) -> Iterator[Clue]:
    """One address for each source and other host, the most used hosts first."""
    first: dict[tuple[Source, str], Url] = {}
    counts: Counter[tuple[Source, str]] = Counter()
    for source, value in dict.fromkeys(clues):
        with suppress(InvalidUrl):
            if value and _origin(address := parse(value, origin)) and address.host != url.host:
                first.setdefault((source, address.host), address)
                counts[source, _site(address)] += 1
    links = sum(clue.source == Source.LINK for clue in set(clues))
    for (source, _host), address in sorted(
        first.items(), key=lambda item: -counts[item[0][0], _site(item[1])]
    ):
        count = counts[source, _site(address)]
        value = (_origin(address) + address.path[1:])[:MAX_CLUE_LENGTH]
        if source == Source.LINK and count >= max(_FEWEST_LINKS_IN_MENU, links / 2):
            source = Source.MOST_LINKS
        elif source in _MANY and count >= _MANY[source][0]:
            source = _MANY[source][1]
        if len(_origin(address)) <= MAX_CLUE_LENGTH:
            yield Clue(source, value)


def _is_article(elements: Sequence[Element], field: SecretField) -> bool:
    """Whether it has an article beside the form, rather than one that is only a box around it."""
    lengths = (len(each.text.strip()) for each in elements if each.name == "#text")
    if sum(length for length in lengths if length >= _PARAGRAPH_LENGTH) >= _ARTICLE_LENGTH:
        return True
    tags = [each.name for each in elements[: field.position] if each.name.endswith("article")]
    return tags[-1:] != ["article"] and any(each.name == "article" for each in elements)


def _origin(url: Url) -> str:
    is_web = url.scheme in ("http", "https") and len(url.host) <= MAX_HOST_LENGTH
    return f"{url.scheme}://{url.host}/" if is_web else ""


def _site(url: Url) -> str:
    return url.site or url.host
