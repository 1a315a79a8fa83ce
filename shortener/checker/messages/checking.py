"""One assessment for each link in a message, for /expand, the API and the command."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import PurePath

from django.core.files import File
from django.utils.html import format_html
from django.utils.translation import gettext as _

import urlcore
from shortener.checker.messages import remarks
from shortener.checker.messages.code_links import links_in_code
from shortener.checker.messages.envelope import Envelope, envelope_of
from shortener.checker.messages.html_links import HtmlLinks
from shortener.checker.messages.link_text import Mismatch, link_text_mismatch
from shortener.checker.messages.parts import MAX_CHARACTERS, READABLE, Kind, Part
from shortener.checker.messages.text_links import Mention, links_in_text
from shortener.checker.messages.unpacking import Sent, is_plain_text, unpack
from shortener.core.concurrency import Semaphore, release_connection
from shortener.core.refusals import Refusal
from shortener.core.text import storable
from shortener.identity.actors import Actor
from shortener.preview.assessment import Assessment, assess
from shortener.screening import ratelimits
from shortener.screening.rulebook import one_rulebook, with_wrapped
from shortener.web.gateway import MAX_MESSAGE_BYTES
from urlcore import Finding, Level, Url

MAX_LINKS = 200
# The same link may stand in a message many times, and each time counts here.
MAX_MENTIONS = 2000
# Of all those addresses together. One long <base> can make a short page hold many long ones.
MAX_TOTAL_LENGTH = 400_000
# The most ways of writing one address that we look at for disguises.
MAX_SPELLINGS = 3
REFUSED = (Kind.UNKNOWN, Kind.DAMAGED, Kind.ENCRYPTED, Kind.TOO_MANY_PIXELS, Kind.OVER_LIMIT)
LEVELS = ("none", *Level)

_checks = Semaphore(at_once=1, waiting=8)


@dataclass(frozen=True)
class CheckedLink:
    written: str
    assessment: Assessment
    # Its finding is among those of the assessment.
    mismatch: Mismatch | None = None

    def rank(self) -> tuple[bool, int]:
        """Sorts blocked links first, and then the worst."""
        return not self.assessment.block_notice, -LEVELS.index(self.assessment.level)

    @property
    def excerpt(self) -> str:
        return remarks.quoted(self.written)

    @property
    def to_explain(self) -> str:
        """What a form sends to check this link alone. One character too many is enough."""
        return storable(self.written[: urlcore.MAX_LENGTH + 1])


@dataclass(frozen=True)
class MessageAssessment:
    # The worst first, and otherwise in the order of the message.
    links: list[CheckedLink]
    # About what we could read. A warning here means that we did not see all of the message.
    remarks: list[Finding]
    envelope: Envelope

    @property
    def findings(self) -> list[Finding]:
        """About the message as a whole, the worst first."""
        found = dict.fromkeys([*self.envelope.findings, *self.remarks])
        return sorted(found, key=lambda each: -each.level.severity)

    @property
    def complete(self) -> bool:
        return all(finding.level == Level.NOTE for finding in self.remarks)

    @property
    def level(self) -> str:
        levels = [link.assessment.level for link in self.links]
        levels += (each.level for each in self.findings if each.level != Level.NOTE)
        return max(["none", *levels], key=LEVELS.index)


@contextmanager
def throttled_check(by: Actor) -> Iterator[None]:
    """Read a request's message and check it inside this block, so that few are in memory."""
    ratelimits.spend(ratelimits.CHECK_MESSAGE, by)
    release_connection()
    with _checks.hold():
        yield


def parts_of_text(text: str, format: str = "text") -> list[Part]:
    if format != "text" or not is_plain_text(text):
        sent = Sent(text.encode(errors="replace"), format=format, source="text")
        return _unless_unread(unpack(sent), "message")
    is_short = len(text) <= MAX_CHARACTERS
    return _unless_unread([Part(Kind.TEXT, text) if is_short else Part(Kind.OVER_LIMIT)], "message")


def parts_of_json_string(literal: memoryview, format: str) -> list[Part]:
    """For a text so long that the worker should not hold it decoded."""
    return _unless_unread(unpack(Sent(literal, format=format, source="json-string")), "message")


def parts_of_file(file: "File[bytes]", format: str = "") -> list[Part]:
    return parts_of_files([file], format)


def parts_of_files(files: Sequence["File[bytes]"], format: str = "") -> list[Part]:
    """They count as one message, also for the limits."""
    sent, room = [], MAX_MESSAGE_BYTES
    for file in files:
        data = file.read(room + 1)
        room -= len(data)
        if room < 0:
            message = _("This file is too large. The limit is %(max)d MiB.")
            message %= {"max": MAX_MESSAGE_BYTES // 2**20}
            raise Refusal("too-large", message, field="file", status=413)
        if not data:
            message = _("The file “%(name)s” is empty.") % {
                "name": remarks.quoted(file.name or "-")
            }
            raise Refusal("unreadable-message", message, field="file")
        sent.append(Sent(data, PurePath(file.name or "").name[-255:], format))
    return _unless_unread(unpack(*sent), "file", sent[0].name)


def _unless_unread(parts: list[Part], field: str, name: str = "") -> list[Part]:
    """Refuse what we could not even begin to read. A part of it would have another name."""
    if len(parts) != 1 or parts[0].content not in ("", name) or parts[0].kind not in REFUSED:
        return parts
    kind = parts[0].kind
    if kind in (Kind.OVER_LIMIT, Kind.TOO_MANY_PIXELS):
        raise Refusal("too-large", remarks.why_unread(kind), field=field, status=413)
    raise Refusal("unreadable-message", remarks.why_unread(kind), field=field)


def check_message(parts: Sequence[Part]) -> MessageAssessment:
    """It uses no network, and stores nothing."""
    findings: list[Finding] = []
    mentions, has_more = _first_of(_mentions(parts, findings))
    url_of = cache(lambda text: urlcore.analyze(text).url)
    by_target: dict[Url | str, list[Mention]] = defaultdict(list)
    for mention in mentions:
        by_target[url_of(mention.address) or mention.address].append(mention)
    chosen = _within_limit(list(by_target))
    if has_more or len(chosen) < len(by_target):
        findings.append(remarks.about_cut_list(MAX_LINKS))
    if any("\ufffd" in mention.address for mention in mentions):
        findings.append(remarks.about_lost_characters())

    links = []
    with one_rulebook([target for target in chosen if isinstance(target, Url)]):
        for target in chosen:
            texts = dict.fromkeys(text for each in by_target[target] for text in each.shown)
            shown = filter(None, map(url_of, texts))
            links.append(_checked([each.address for each in by_target[target]], shown))
    links.sort(key=CheckedLink.rank)
    return MessageAssessment(links, findings, envelope_of(parts))


def _mentions(parts: Sequence[Part], findings: list[Finding]) -> Iterator[Mention]:
    """Adds what there is to say about the parts to `findings`."""
    only_pictures = all(part.kind == Kind.NO_CODE for part in parts)
    findings += (
        remarks.about_unread(part, is_alone=only_pictures)
        for part in parts
        if part.kind not in READABLE
    )
    has_attachments = any(part.kind not in (Kind.TEXT, Kind.HTML, Kind.FACTS) for part in parts)
    for kind, content, facts in parts:
        if kind == Kind.TEXT:
            yield from links_in_text(content)
        elif kind in (Kind.HTML, Kind.LINK):
            if kind == Kind.LINK:
                content = format_html(
                    '<a href="{}">{}</a>', content, facts["text"] if facts else ""
                )
            yield from (page := HtmlLinks(content, has_attachments=has_attachments))
            findings += remarks.about_html(page)
        elif kind == Kind.QR_CODE:
            yield from (found := links_in_code(content))
            if not found:
                findings.append(remarks.about_code_without_link(content))


def _first_of(mentions: Iterator[Mention]) -> tuple[list[Mention], bool]:
    """As many as we look at, and whether there are more."""
    taken: list[Mention] = []
    length = 0
    for mention in mentions:
        if len(taken) == MAX_MENTIONS or length > MAX_TOTAL_LENGTH:
            return taken, True
        taken.append(mention)
        length += len(mention.address)
    return taken, False


def _within_limit(targets: list[Url | str]) -> list[Url | str]:
    """Take one link to each host first, so that many links to one cannot push out another."""
    seen = Counter[str]()
    rank = {}
    for target in targets:
        host = with_wrapped(target)[-1].host if isinstance(target, Url) else ""
        seen[host] += 1
        rank[target] = seen[host]
    kept = set(sorted(targets, key=rank.__getitem__)[:MAX_LINKS])
    return [target for target in targets if target in kept]


def _checked(spellings: list[str], shown: Iterator[Url]) -> CheckedLink:
    """The spellings are of one address. The most alarming one counts."""
    distinct = islice(dict.fromkeys(spellings), MAX_SPELLINGS)
    each = [CheckedLink(text, assess(text)) for text in distinct]
    link = max(each, key=lambda link: LEVELS.index(link.assessment.level))
    if mismatch := link_text_mismatch(link.assessment, shown):
        return CheckedLink(link.written, mismatch.added_to(link.assessment), mismatch)
    return link
