"""Reads the groups claim, in the shapes in which providers send it."""

import logging
import re
from collections.abc import Mapping, Sequence
from typing import Any

_GUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)

logger = logging.getLogger(__name__)


def claimed_values(name: str, documents: Sequence[Mapping[str, Any]]) -> set[str]:
    """The claim's values in all `documents`, since some providers fill only one of them."""
    claims = [claim for document in documents if (claim := _find(name, document)) is not None]
    if not claims:
        logger.warning(
            "The provider sent no claim %r, so this member is in no linked group. %s",
            name,
            _hint(name, documents),
        )
    return {comparable(value) for claim in claims for value in _values(name, claim)}


def comparable(value: str) -> str:
    """Case counts, because `Staff` and `staff` can be two groups. In a GUID it means nothing."""
    return value.lower() if _GUID.fullmatch(value) else value


def _find(name: str, document: object) -> object:
    """A dot leads into an object, as in `realm_access.roles`, unless it is part of a key.

    Keys with dots are common: `https://example.edu/groups`, or a client named after its host.
    """
    if not isinstance(document, Mapping):
        return None
    if name in document:
        return document[name]
    for dot in re.finditer(r"\.", name):
        found = _find(name[dot.end() :], document.get(name[: dot.start()]))
        if found is not None:
            return found
    return None


def _values(name: str, claim: object) -> list[str]:
    # A single string is never split, because an LDAP name contains commas and spaces.
    items = claim if isinstance(claim, list) else [claim]
    values = [str(item) for item in items if type(item) in (str, int)]
    if len(values) < len(items):
        logger.warning("The claim %r holds something other than names, which is ignored.", name)
    return values


def _hint(name: str, documents: Sequence[Mapping[str, Any]]) -> str:
    # Entra sends such a pointer in place of the groups of someone who is in more than 200.
    if any(_find(f"_claim_names.{name}", document) for document in documents):
        return "It points to another source instead. Have it send only this application's groups."
    return f"It sent: {sorted({key for document in documents for key in document})!r:.1000}"
