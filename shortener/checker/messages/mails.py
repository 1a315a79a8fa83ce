"""What a mail says about itself. All of it is the sender's own text, and may be forged."""

import re
from dataclasses import dataclass, field
from typing import Literal

MAX_HEADER_LENGTH = 500
MAX_MAILBOXES = 5

_PIECE = re.compile(r'"(?:\\.|[^"\\])*+"|\([^()]*+\)|<[^<>]*+>|=\?[^?\s]++\?.\?[^?]*+\?=|.', re.S)
_ADDRESS = re.compile(r"(?<![^\s<>\[\]:,;'])[^\s<>\[\]:,;@']++@[^\s<>\[\]:,;@'\"()]++")


@dataclass(frozen=True)
class Origin:
    # `quoted` is a mail whose first lines stand in a text, as in a forward or a reply.
    role: Literal["mail", "attached", "quoted"]
    # Display names and addresses. A mail seldom has more than one.
    senders: list[tuple[str, str]]
    subject: str
    # In ISO 8601 if we could read it, and otherwise as it was written.
    date: str
    reply_to: list[str] = field(default_factory=list)
    # From the topmost `Authentication-Results`, such as `dmarc=fail`.
    failures: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Attachment:
    name: str
    type: str
    size: int
    sha256: str
    is_program: bool


def mailboxes(header: str) -> list[tuple[str, str]]:
    """The names and addresses in a header, read as leniently as mail programs do.

    Python's parsers give up on `a@bank.example <b@evil.example>`, or take the wrong address.
    """
    entries: list[list[str]] = [[]]
    for piece in _PIECE.findall(" ".join(header.split())[:20_000]):
        # The comma in `Doe, Jane <jane@example.org>` parts nothing.
        if piece in (",", ";") and any("@" in each for each in entries[-1] if each[0] not in '"=('):
            entries.append([])
        else:
            entries[-1].append(piece)
    return [each for each in map(_mailbox, entries[:MAX_MAILBOXES]) if any(each)]


def _mailbox(pieces: list[str]) -> tuple[str, str]:
    bracketed = [each for each in pieces if each[0] == "<" and "@" in each]
    bare = "".join(each if len(each) == 1 else " " for each in pieces)
    written = bracketed[-1] if bracketed else "".join(_ADDRESS.findall(bare)[-1:])
    # Outlook quotes an address as `<a@example.org<mailto:a@example.org>>`, or in square brackets.
    address = written.strip("<> ").removeprefix("mailto:")
    name = "".join(each for each in pieces if each != written)
    name = re.sub(rf"[<\[](?:mailto:)?{re.escape(address)} ?[>\]]", "", name)
    name = name if bracketed else name.replace(address, "")
    name = re.sub(r'\\(.)|"', r"\1", name).strip(" ,")
    name = name[1:-1] if re.fullmatch(r"\([^()]*\)", name) else name
    return one_line(name), address[-MAX_HEADER_LENGTH:]


def one_line(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= MAX_HEADER_LENGTH else f"{text[:MAX_HEADER_LENGTH]}…"
