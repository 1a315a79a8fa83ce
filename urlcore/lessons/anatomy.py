"""Puts together everything that explains how one address works."""

from dataclasses import dataclass, replace

from urlcore.analysis import Analysis, analysis_of
from urlcore.characters import visible
from urlcore.lessons import overview
from urlcore.lessons.escapes import CharacterNote, character_notes, strict_uri
from urlcore.lessons.labels import HostLabel, host_labels, idna2003
from urlcore.lessons.overview import Fact
from urlcore.lessons.path_and_query import PathLesson, QueryRow, path_lesson, query_rows
from urlcore.lessons.references import Reference, reference
from urlcore.policy import DEFAULT_POLICY, MAX_LENGTH, Policy
from urlcore.typed.reading import read
from urlcore.typed.spelling import Spelling, mask_passwords, quoted, shown, split
from urlcore.typed.steps import Step
from urlcore.url import Part, Url


@dataclass(frozen=True)
class Anatomy:
    """Ready for a template. What does not apply is None or empty.

    Passwords are masked and invisible characters spelled out everywhere but in `analysis.url`.
    """

    analysis: Analysis
    typed: str
    steps: tuple[Step, ...] = ()
    parts: tuple[Part, ...] = ()
    legend: tuple[Fact, ...] = ()
    characters: tuple[CharacterNote, ...] = ()
    reference: Reference | None = None
    iri: str = ""
    uri: str = ""
    kind: Fact | None = None
    scheme: Fact | None = None
    origin: Fact | None = None
    host_kind: Fact | None = None
    port: Fact | None = None
    path: PathLesson | None = None
    query: tuple[QueryRow, ...] = ()
    fragment: Fact | None = None
    labels: tuple[HostLabel, ...] = ()
    idna2003: Fact | None = None

    @property
    def facts(self) -> tuple[Fact, ...]:
        """The single facts that apply, in the order of a table."""
        rows = (self.kind, self.scheme, self.origin, self.host_kind, self.port, self.fragment)
        return tuple(row for row in rows if row)


def anatomy(text: str, base: str | Url | None = None, policy: Policy = DEFAULT_POLICY) -> Anatomy:
    """Take any input apart, even one that cannot be parsed. Never raises."""
    reading = read(text, policy, base, refang=True)
    analysis = analysis_of(reading, policy)
    if len(text) > MAX_LENGTH:
        return Anatomy(analysis, quoted(text[:MAX_LENGTH]))
    url, spelling = reading.url, split(reading.text)
    parts = url.parts if url else _rough_parts(split(mask_passwords(reading.text)))
    lesson = Anatomy(
        analysis,
        typed=shown(text),
        steps=analysis.steps,
        parts=parts,
        legend=overview.legend(parts),
        characters=character_notes(spelling, url.scheme if url else "https"),
        reference=reference(reading),
    )
    if url is None:
        return lesson
    typed_host = spelling.host if spelling.slashes or reading.base is None else ""
    labels = host_labels(url, typed_host)
    return replace(
        lesson,
        iri=url.display,
        uri=strict_uri(split("".join(part.text for part in parts))),
        kind=overview.kind(url, reading.text),
        scheme=overview.scheme(url),
        origin=overview.origin(url),
        host_kind=overview.host_kind(url, typed_host),
        port=overview.port(url),
        path=path_lesson(url),
        query=query_rows(url),
        fragment=next((fact for fact in lesson.legend if fact.code == "fragment"), None),
        labels=labels,
        idna2003=idna2003(labels),
    )


def _rough_parts(spelling: Spelling) -> tuple[Part, ...]:
    """The parts of an address that the parser refused, as far as they can be told apart."""
    if not spelling.scheme:
        return ()
    user, colon, password = spelling.userinfo[:-1].partition(":")
    query, hash_sign, fragment = spelling.tail.partition("#")
    pieces = (
        ("scheme", spelling.scheme[:-1]),
        ("separator", f":{spelling.slashes}"),
        ("user", user),
        ("separator", colon),
        ("password", password),
        ("separator", spelling.userinfo[-1:]),
        ("site", spelling.host),
        ("separator", spelling.port[:1]),
        ("port", spelling.port[1:]),
        ("path", spelling.path),
        ("separator", query[:1]),
        ("query", query[1:]),
        ("separator", hash_sign),
        ("fragment", fragment),
    )
    return tuple(Part(kind, visible(text)) for kind, text in pieces if text)
