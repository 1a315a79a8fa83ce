from django import template

import urlcore
from shortener.domains.known import host_of
from shortener.links.models import Link
from shortener.links.names import page_path

register = template.Library()
register.filter(host_of)


@register.filter
def readable(address: str | urlcore.Part) -> str:
    """An address, or a part of one, as people read it: `Grüße` for `Gr%C3%BC%C3%9Fe`.

    Whatever could deceive stays escaped. Use it for text only, never for an `href`.
    """
    if isinstance(address, urlcore.Part):
        if address.kind not in ("path", "query", "fragment") or "%" not in address.text:
            return address.text
        # Only a whole address can be displayed, so read the part as the fragment of an empty one.
        return readable(f"x:#{address.text}").removeprefix("x:#")
    try:
        return urlcore.parse(address).display
    except urlcore.InvalidUrl:
        return address


@register.simple_tag(takes_context=True)
def link_page(context: template.RequestContext, route: str, link: Link, *more: str) -> str:
    """Use this instead of `url` for a route that takes a slug, so that it keeps its domain."""
    return page_path(context.request, route, link.name, *more)
