"""Finds a page's fields for a password, a card number or a one-time code."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from urlcore import Secret

from .markup import Element

_OTHER_TYPES = re.compile(
    "hidden|submit|button|reset|image|checkbox|radio|file|search|email|url|date|range|color"
)
# These are looked for in a field's names and label, written as lower-case words.
_WORDS = {
    Secret.CARD: r"(?:card|cc|karten?) ?(?:number|num|no|nr|nummer)|(?:credit|debit) ?card$"
    r"|kreditkarten ?(?:nummer|nr)|cc csc|cvv|cvc|num[eé]ro de (?:carte|tarjeta)",
    Secret.CODE: r"one ?time ?(?:code|password|passcode|pin)|t?otp|otc"
    r"|(?:push|sms|photo|chip|m)?tan"
    r"|(?:sms|2 ?fa|mfa|two factor|verification|authenticator|authentication|digit) ?code"
    r"|einmal ?(?:code|passwort|kennwort)|(?:best(?:ä|ae)tigungs|verifizierungs)code",
    Secret.PASSWORD: r"pass ?(?:word|wort|wd|code|phrase)|pwd|kennwort|mot de passe|contraseña",
}
_PATTERNS = {secret: re.compile(rf"\b(?:{words})\b") for secret, words in _WORDS.items()}
_SOMETHING_ELSE = re.compile(
    "captcha|search|suche|forgot|vergessen|lost|reset|hint|gift|loyalty|library|member|bibliothek"
)
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+|(?<=[^\W\d])(?=\d)")
_MAX_LABEL_LENGTH = 60


class SecretField(NamedTuple):
    secret: Secret
    position: int
    # Where its form may send it, as the page writes that. An empty one is the page itself.
    actions: Sequence[str]


def secret_fields(elements: Sequence[Element]) -> Iterator[SecretField]:
    """`elements` must include end tags. Each form gives its first field of a kind only."""
    # A form is known by its position, and fields outside any form by None.
    actions: dict[int | None, list[str]] = defaultdict(list)
    first: dict[tuple[int | None, Secret], int] = {}
    forms = [(at, each) for at, each in enumerate(elements) if each.name == "form"]
    by_id = {form.attributes.get("id"): at for at, form in reversed(forms)}
    open_form, label = None, ""
    for at, element in enumerate(elements):
        attributes = element.attributes
        if element.name == "form" and open_form is None:
            # Browsers ignore a form's start tag inside another form.
            open_form = at
            actions[at].append(attributes.get("action", ""))
        elif element.name == "/form":
            open_form = None
        elif element.name == "#text":
            label = element.text.strip(" \t\r\n\xa0*:") or label
        elif element.name in ("input", "button"):
            form = by_id.get(attributes["form"]) if "form" in attributes else open_form
            if form is not None and "formaction" in attributes:
                actions[form].append(attributes["formaction"])
            if element.name == "input" and (secret := _secret_in(attributes, label)):
                first.setdefault((form, secret), at)
            label = ""
    return (SecretField(secret, at, actions[form]) for (form, secret), at in first.items())


def _secret_in(attributes: dict[str, str], text_before: str) -> Secret | None:
    kind = attributes.get("type", "").lower()
    if _OTHER_TYPES.fullmatch(kind):
        return None
    names = [attributes.get(key, "") for key in ("name", "id", "placeholder", "aria-label")]
    label = text_before if len(text_before) <= _MAX_LABEL_LENGTH else ""
    hints = [_as_words(each) for each in (attributes.get("autocomplete", ""), *names, label)]
    if kind != "password" and any(map(_SOMETHING_ELSE.search, hints[1:])):
        hints = hints[:1]
    named = (secret for hint in hints for secret, words in _PATTERNS.items() if words.search(hint))
    secret = next(named, None)
    return secret or (Secret.PASSWORD if kind == "password" else None)


def _as_words(text: str) -> str:
    return _WORD_BREAK.sub(" ", text[: 2 * _MAX_LABEL_LENGTH]).lower().strip()
