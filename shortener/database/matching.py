"""Matching text in any letter case, the same on every database.

Django's `icontains` and `iexact` know only ASCII on SQLite, and on PostgreSQL with the C locale.
These functions spell out each letter's forms in a regular expression instead. No index serves them.
"""

import re
import unicodedata

from django.db.models import Q

# No field that we search is longer, and PostgreSQL refuses very long expressions.
MAX_LENGTH = 500
# Forms that changing the case of the folded letters does not give.
_MORE_FORMS = {"ss": ["sS", "ß", "ẞ"], "σ": ["ς"], "i": ["İ", "ı"]}
_FOLDED = str.maketrans({"ß": "ss", "ẞ": "ss", "ς": "σ", "Σ": "σ", "İ": "i"})


def containing(field: str, text: str) -> Q:
    return _matching(field, text, "{}")


def equal_to(field: str, text: str) -> Q:
    return _matching(field, text, "^{}$")


def _matching(field: str, text: str, frame: str) -> Q:
    if len(text) > MAX_LENGTH:
        return Q(pk__in=[])
    folded = unicodedata.normalize("NFC", text).translate(_FOLDED).lower()
    pattern = "".join(map(_any_form, re.findall("ss|.", folded, re.DOTALL)))
    return Q(**{f"{field}__regex": frame.format(pattern)})


def _any_form(letter: str) -> str:
    forms = {letter, letter.upper(), letter.title(), *_MORE_FORMS.get(letter, [])}
    forms |= {unicodedata.normalize("NFD", form) for form in forms}
    return f"(?:{'|'.join(map(re.escape, sorted(forms)))})"
