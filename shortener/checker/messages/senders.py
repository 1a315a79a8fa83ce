"""Who a mail says it is from, and what speaks against that. Nothing ever speaks for it."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from django.utils.translation import gettext as _

import urlcore
from shortener.checker.messages.mails import Origin, mailboxes, one_line
from shortener.checker.messages.parts import Kind, Part
from shortener.links.destinations import analyze, policy, site_name
from urlcore import Finding, FindingKind, Level, Url

MAX_QUOTED = 20
# The other checks are about opening an address, which nobody does with a sender's.
_NAME_CHECKS = ("lookalike-host", "outside-registry-rules", "protected-lookalike", "protected-name")

_QUOTED_HEAD = re.compile(
    r"^[> \t*]{0,20}+(?:From|Von|De|Da|Van) ?:\** *+(\S.{0,500}+)\n((?:.{0,1000}+\n){1,8})", re.M
)
_SUBJECT = re.compile(
    r"^[> \t*]*+(?:Subject|Betreff|Objet|Asunto|Oggetto|Onderwerp) ?:\**(.*)", re.M
)
_DATE = re.compile(
    r"^[> \t*]*+(?:Date|Sent|Datum|Gesendet|Envoyé|Enviado|Fecha|Data|Inviato|Verzonden) ?:\**(.*)",
    re.MULTILINE,
)
_BREAK = re.compile(r"<(?:br|/?div|/?p|/tr)\b[^<>]*+>", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*+>")


def origins_in(parts: Sequence[Part]) -> list[Origin]:
    """The mails that we read, and then those that their texts quote."""
    read = [
        Origin(**facts)
        for kind, content, facts in parts
        if (kind, content) == (Kind.FACTS, "origin") and facts
    ]
    known = set(map(_identity, read))
    quoted = {_identity(each): each for each in islice(_quoted_origins(parts), 2 * MAX_QUOTED)}
    return read + [each for identity, each in quoted.items() if identity not in known]


def _identity(origin: Origin) -> tuple[str, ...]:
    """The text and the HTML of one mail quote the same one, but break its subject differently."""
    return (origin.subject[:30], *(address or name for name, address in origin.senders))


def _quoted_origins(parts: Sequence[Part]) -> Iterator[Origin]:
    for kind, text, _facts in parts:
        if kind == Kind.HTML:
            text = html.unescape(_TAG.sub("", _BREAK.sub("\n", " ".join(text.split()))))
        elif kind != Kind.TEXT:
            continue
        text = text.replace("\xa0", " ") + "\n"
        position = 0
        while head := _QUOTED_HEAD.search(text, position):
            position = head.end(1)
            if subject := _SUBJECT.search(head[2]):
                date = _DATE.search(head[2])
                # Outlook repeats an address as a link.
                sender = re.sub(r"(?<=\w) ?<mailto:[^<>]*+> ?(?=[>\]])", "", head[1])
                written = one_line(date[1]) if date else ""
                yield Origin("quoted", mailboxes(sender), one_line(subject[1]), written)


def domain_of(address: str) -> Url | None:
    domain = address.rpartition("@")[2] if "@" in address else ""
    is_plain = domain and not re.search(r"[/\\?#:\s]", domain)
    return urlcore.analyze(f"https://{domain}/").url if is_plain else None


def about_sender(origin: Origin) -> Iterator[Finding]:
    for name, address in origin.senders:
        if domain := domain_of(address):
            yield from _about_domain(domain)
        mailbox, host = address.rpartition("@")[0], domain.host.rstrip(".") if domain else ""
        # Inside a company, and in a quoted mail, a name often stands without its address.
        if address and (site := urlcore.claimed_site(name, mailbox, host, policy())):
            message = _(
                "The sender calls itself “%(name)s”, but writes from %(address)s, which we do not "
                "know to speak for %(site)s."
            ) % {"name": name, "address": address, "site": site}
            yield Finding("sender-name-mismatch", Level.WARNING, message)
    if origin.failures:
        message = _(
            "A mail server noted that this mail failed a check of its sender (%(results)s). The "
            "sender may be forged, though forwarding can also cause this."
        ) % {"results": ", ".join(origin.failures)}
        yield Finding("sender-check-failed", Level.WARNING, message)
    sites = {_site_of(address) for _name, address in origin.senders}
    if elsewhere := [each for each in origin.reply_to if _site_of(each) not in sites]:
        message = _("A reply would go to %(address)s, which is not on the sender’s domain.")
        message %= {"address": ", ".join(elsewhere)}
        yield Finding("reply-elsewhere", Level.NOTE, message)


def _about_domain(domain: Url) -> Iterator[Finding]:
    for finding in analyze(domain.href).findings:
        if finding.code in _NAME_CHECKS or FindingKind.of(finding.code).is_imitation:
            message = _("The sender’s domain is %(domain)s.") % {"domain": domain.host}
            yield replace(finding, message=f"{message} {finding.message}")


def _site_of(address: str) -> str:
    return site_name(domain) if (domain := domain_of(address)) else address
