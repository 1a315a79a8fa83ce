"""Reading what a person typed."""

import re
from dataclasses import dataclass

from urlcore.errors import InvalidUrl
from urlcore.findings import Finding, Level
from urlcore.parsing import parse
from urlcore.policy import DANGEROUS_SCHEMES, DEFAULT_POLICY, MAX_LENGTH, Policy
from urlcore.url import Url


@dataclass(frozen=True)
class Step:
    code: str
    title: str
    before: str
    after: str


@dataclass(frozen=True)
class Analysis:
    url: Url | None
    error: InvalidUrl | None
    steps: tuple[Step, ...]
    findings: tuple[Finding, ...]


def normalize(text: str, policy: Policy = DEFAULT_POLICY) -> Url:
    analysis = analyze(text, policy=policy)
    if analysis.error:
        raise analysis.error
    assert analysis.url
    return analysis.url


def analyze(text: str, base: str | Url | None = None, policy: Policy = DEFAULT_POLICY) -> Analysis:
    url = None
    try:
        text = text.strip()
        if not text and not base:
            raise InvalidUrl("empty", "Enter an address.")
        if len(text) > MAX_LENGTH:
            raise InvalidUrl("too-long", "This address is too long.")
        if not base and not re.match(r"(?!localhost:)[a-zA-Z][a-zA-Z0-9+-]*:", text):
            text = "https://" + text
        url = parse(text, base or None)
        if url.scheme in DANGEROUS_SCHEMES:
            raise InvalidUrl("dangerous-scheme", "This kind of address can run code.")
        if url.scheme not in policy.schemes:
            raise InvalidUrl("scheme-not-allowed", "This kind of address is not allowed.")
        if url.username or url.password:
            raise InvalidUrl("credentials", f"This address leads to {url.host}.")
        if url.is_private and not policy.allow_private:
            raise InvalidUrl("private-host", f"{url.host} is not on the public internet.")
    except InvalidUrl as error:
        danger = error.code in ("credentials", "dangerous-scheme")
        level = Level.DANGER if danger else Level.WARNING
        return Analysis(url, error, (), (Finding(error.code, level, error.message),))
    return Analysis(url, None, (), ())
