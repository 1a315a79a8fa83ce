"""An international name, label by label."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from urlcore.characters import visible
from urlcore.hosts.hostnames import idna2003_name, idna2008_problem, is_international, unicode_name
from urlcore.i18n import gettext as _
from urlcore.lessons.overview import Fact
from urlcore.url import SPECIAL_SCHEMES, Url

_DOTS = re.compile("[.。．｡]")


@dataclass(frozen=True, slots=True)
class HostLabel:
    """`mapped` is the label after UTS #46; `idna2003` is empty where Nameprep refuses it."""

    typed: str
    mapped: str
    ascii: str
    idna2003: str
    explanation: str


def host_labels(url: Url, typed_host: str) -> tuple[HostLabel, ...]:
    typed_host = unquote(typed_host)
    is_plain = typed_host.isascii() and not is_international(url.host)
    if is_plain or url.scheme not in SPECIAL_SCHEMES or url.ip or len(url.host) > 254:
        return ()
    labels, typed_labels = url.host.split("."), _DOTS.split(typed_host)
    if len(typed_labels) != len(labels):
        typed_labels = labels
    return tuple(
        _label(typed, label) for typed, label in zip(typed_labels, labels, strict=True) if label
    )


def _label(typed: str, label: str) -> HostLabel:
    mapped = unicode_name(label)
    old = idna2003_name(mapped if typed.isascii() else typed) or ""
    sentences = []
    if typed not in (mapped, label):
        sentences.append(
            _("UTS #46 first maps capitals and variant characters to one standard form.")
        )
    if mapped != label:
        sentences.append(_("Punycode then writes the label in ASCII, marked by xn--."))
    if not old:
        sentences.append(_("IDNA2003 (Nameprep) refuses this label."))
    elif old != label:
        sentences.append(_("IDNA2003 (Nameprep) turns it into %(label)s instead.") % {"label": old})
    if problem := idna2008_problem(label):
        sentences.append(_("IDNA2008 forbids this label. %(reason)s") % {"reason": problem})
    explanation = " ".join(sentences) or _("Plain ASCII stays as it is.")
    return HostLabel(visible(typed), visible(mapped), label, old, explanation)


def idna2003(labels: tuple[HostLabel, ...]) -> Fact | None:
    if not labels:
        return None
    title = _("Under the older standard, IDNA2003")
    if not all(label.idna2003 for label in labels):
        return Fact("refused", title, "", _("Older programs cannot open this name."))
    name = ".".join(label.idna2003 for label in labels)
    if all(label.idna2003 == label.ascii for label in labels):
        return Fact("same", title, name, _("Older programs go to the same host."))
    return Fact("different", title, name, _("Older programs go to this other host instead."))
