from collections.abc import Iterable
from functools import cache
from html import escape

from django import template
from django.utils.safestring import SafeString
from django.utils.translation import get_language

import urlcore
from shortener.links.domains.known import readable_host
from shortener.links.models import Link
from shortener.links.naming.names import page_path

register = template.Library()
register.filter(readable_host)


@register.filter
def readable(address: str) -> str:
    """An address as people read it: `Grüße` for `Gr%C3%BC%C3%9Fe`.

    Whatever could deceive stays escaped. Use it for text only, never for an `href`.
    """
    try:
        return urlcore.parse(address).display
    except urlcore.InvalidUrl:
        return address


# As loops in a template, the next two took a third of the time of a preview.


@register.filter
def as_spans(parts: Iterable[urlcore.Part]) -> SafeString:
    language = get_language()
    spans = []
    for part in parts:
        label = _label(part.kind, language)
        title = f' title="{label}"' if label else ""
        spans.append(f'<span class="part {part.kind}"{title}>{escape(_readable_part(part))}</span>')
    return SafeString("".join(spans))


@register.filter
def as_definitions(parts: Iterable[urlcore.Part]) -> SafeString:
    language = get_language()
    return SafeString(
        "".join(
            f'<div class="{part.kind}"><dt>{label}</dt>'
            f'<dd dir="ltr" translate="no">{escape(part.text)}</dd></div>'
            for part in parts
            if (label := _label(part.kind, language))
        )
    )


@cache
def _label(kind: str, _language: str) -> str:
    return escape(urlcore.Part(kind, "").label)


def _readable_part(part: urlcore.Part) -> str:
    if part.kind not in ("path", "query", "fragment") or "%" not in part.text:
        return part.text
    # Only a whole address can be displayed, so read the part as the fragment of an empty one.
    return readable(f"x:#{part.text}").removeprefix("x:#")


@register.simple_tag(takes_context=True)
def link_page(context: template.RequestContext, route: str, link: Link, *more: str) -> str:
    """Use this instead of `url` for a route that takes a slug, so that it keeps its domain."""
    return page_path(context.request, route, link.name, *more)
