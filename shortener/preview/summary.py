"""An expansion as plain text, for a ticket or a terminal."""

from django.utils import timezone
from django.utils.translation import gettext as _

import urlcore
from shortener.preview.expansion import Expansion
from urlcore import Url


def summary(expansion: Expansion, *, defang: bool) -> str:
    """`defang` spells addresses so that a ticket system makes no link of them."""
    spell = defanged if defang else _masked
    lines = [expansion.block_notice] if expansion.block_notice else []
    if url := expansion.url:
        lines.append(_("Address: %(address)s") % {"address": spell(url)})
        if url.host:
            site = url.site or url.host
            lines.append(
                _("Site: %(site)s") % {"site": site.replace(".", "[.]") if defang else site}
            )
    lines += [_("Wraps: %(address)s") % {"address": spell(inner)} for inner in expansion.wrapped]
    levels = {"danger": _("Danger"), "warning": _("Warning"), "note": _("Note")}
    lines += [f"{levels[each.level]} ({each.code}): {each.message}" for each in expansion.findings]
    if not expansion.findings:
        lines.append(_("We found nothing unusual in the address."))
    if chain := expansion.chain:
        for number, hop in enumerate(chain.hops, 1):
            lines.append(f"{number}. {hop.via_label}: {spell(hop.url)} ({hop.status or '–'})")
        lines.append(chain.explanation)
        if chain.title:
            lines.append(_("The page calls itself “%(title)s”.") % {"title": chain.title})
    else:
        lines.append(_("Redirects were not followed."))
    lines.append(_("Checked: %(time)s") % {"time": f"{timezone.localtime():%Y-%m-%d %H:%M %Z}"})
    return "\n".join(urlcore.visible(line) for line in lines)


def defanged(url: Url) -> str:
    text = _masked(url).replace(".", "[.]", f"{url.username}{url.host}".count("."))
    if url.scheme in ("http", "https"):
        return text.replace("http", "hxxp", 1)
    return text.replace(":", "[:]", 1)


def _masked(url: Url) -> str:
    return "".join(part.text for part in url.parts)
