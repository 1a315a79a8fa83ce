"""All that we say about a message apart from its links: its senders and its attachments."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

import urlcore
from shortener.checker.messages.mails import Attachment, Origin
from shortener.checker.messages.parts import Kind, Part
from shortener.checker.messages.senders import about_sender, domain_of, origins_in
from urlcore import Finding, Level, Url

# In an address these endings are harmless, but an attachment with one runs when it is opened.
_SCRIPTS = (".applescript", ".com", ".mjs", ".pl", ".py", ".scpt", ".sct", ".vb", ".ws")
_SCRIPT_TYPES = ("javascript", "vbscript", "shellscript", "x-executable")

# A heading, and labels with their values.
Section = tuple[str, list[tuple[str, str]]]


@dataclass(frozen=True)
class Envelope:
    origins: list[Origin]
    attachments: list[Attachment]
    findings: list[Finding]

    @property
    def domains(self) -> list[Url]:
        addresses = [address for each in self.origins for _name, address in each.senders]
        addresses += [address for each in self.origins for address in each.reply_to]
        return list(filter(None, map(domain_of, addresses)))

    @property
    def sections(self) -> list[Section]:
        """What the page and the summary show."""
        return [*map(_origin_section, self.origins), *map(_attachment_section, self.attachments)]


def envelope_of(parts: Sequence[Part]) -> Envelope:
    facts = [(part.content, part.facts or {}) for part in parts if part.kind == Kind.FACTS]
    origins = origins_in(parts)
    attachments = [_judged(Attachment(**each)) for about, each in facts if about == "attachment"]
    findings = [finding for each in origins for finding in about_sender(each)]
    findings += _about_programs(attachments)
    if any(about == "signature" for about, _each in facts):
        message = _("It has a digital signature, which we did not verify. Anyone can sign a mail.")
        findings.append(Finding("signature-not-verified", Level.NOTE, message))
    return Envelope(
        [_visible_origin(each) for each in origins],
        [replace(each, name=_visible(each.name), type=_visible(each.type)) for each in attachments],
        [replace(each, message=_visible(each.message)) for each in findings],
    )


def _judged(file: Attachment) -> Attachment:
    """The reader has looked at its content. Its name or its type can give it away too."""
    is_script = file.name.rstrip(". ").lower().endswith(_SCRIPTS) and file.type != "message/rfc822"
    is_named = is_script or file.type.endswith(_SCRIPT_TYPES)
    is_program = file.is_program or is_named or urlcore.executable_file(file.name, file.type)
    return replace(file, is_program=bool(is_program))


def _about_programs(attachments: list[Attachment]) -> Iterator[Finding]:
    message = _(
        "The attachment “%(name)s” is a program or a script, or can run one. Do not open it."
    )
    for file in attachments:
        if file.is_program:
            yield Finding(
                "attached-program", Level.DANGER, message % {"name": file.name or file.type}
            )


def _visible_origin(origin: Origin) -> Origin:
    return replace(
        origin,
        senders=[(_visible(name), _visible(address)) for name, address in origin.senders],
        subject=_visible(origin.subject),
        date=_visible(origin.date),
        reply_to=[_visible(each) for each in origin.reply_to],
    )


def _visible(text: str) -> str:
    return urlcore.visible(text.encode(errors="replace").decode())


def _origin_section(origin: Origin) -> Section:
    headings = {"mail": _("Mail"), "attached": _("Attached mail"), "quoted": _("Quoted mail")}
    date = origin.date
    with suppress(ValueError):
        date = f"{datetime.fromisoformat(date):%Y-%m-%d %H:%M %z}".strip()
    # Name and address have a line each, so that a name cannot pass for an address.
    rows = [
        row
        for name, address in origin.senders
        for row in ((_("Sender’s name"), name), (_("Sender’s address"), address))
    ]
    rows += [(_("Subject"), origin.subject), (_("Date"), date)]
    return headings[origin.role], [row for row in rows if row[1]]


def _attachment_section(file: Attachment) -> Section:
    rows = [
        (_("File name"), file.name),
        (_("Type"), file.type),
        (_("Size"), filesizeformat(file.size).replace("\xa0", " ")),
        ("SHA-256", file.sha256),
    ]
    return _("Attachment"), [row for row in rows if row[1]]
