"""Host names made to be mistaken for others, after UTS #39 and Chromium's display policy."""

import unicodedata
from functools import cache

import regex

from urlcore.characters import INVISIBLE, describe
from urlcore.hosts.brands import brands
from urlcore.hosts.confusables import look_key, skeleton
from urlcore.hosts.hostnames import idna2008_problem, is_international, unicode_name
from urlcore.hosts.sites import site_of
from urlcore.i18n import gettext as _
from urlcore.words import words

# The scripts in everyday modern use: UAX #31, "Recommended Scripts".
_SCRIPTS = words("""
    Latin Cyrillic Greek Han Hiragana Katakana Hangul Bopomofo Arabic Armenian Bengali Devanagari
    Ethiopic Georgian Gujarati Gurmukhi Hebrew Kannada Khmer Lao Malayalam Myanmar Oriya Sinhala
    Tamil Telugu Thaana Thai Tibetan
""")
_RARE = "rare"
# The mixtures that UTS #39's "highly restrictive" level allows: Japanese, Chinese, Korean.
_MIXTURES = (
    {"Latin", "Han", "Hiragana", "Katakana"},
    {"Latin", "Han", "Bopomofo"},
    {"Latin", "Han", "Hangul"},
)
# Letters that pass for Latin ones. UTS #39 alone is too narrow for these scripts.
_LATIN_LOOKING = {
    "Armenian": "ագզէլհյոռսւօցք",
    "Cyrillic": "агеопрсухъыьюѕіјѡѵүһҽӏԁԍԗԛԝ",
    "Ethiopic": "ሀሠሰስበነተከዐዕዘጠፐꬅ",
    "Georgian": "იოყძხჽჿ",
    "Greek": "αηικνορτυωϳ",
    "Hebrew": "דוחיןסװײ",
    "Myanmar": "ခဂငထပဝ၀၂ၔၜ",
    "Thai": "บพเแ๐",
}
_NEVER_LATIN_LOOKING = {"Arabic", "Han", "Hiragana", "Katakana", "Hangul", "Bopomofo", "Latin"}
_HOME_DOMAINS = {
    "Armenian": {"am"},
    "Cyrillic": {"bg", "by", "kg", "kz", "mk", "mn", "rs", "ru", "su", "tj", "ua", "uz"},
    "Ethiopic": {"er", "et"},
    "Georgian": {"ge"},
    "Greek": {"cy", "gr"},
    "Hebrew": {"il"},
    "Myanmar": {"mm"},
    "Thai": {"th"},
}
_EAST_ASIAN = r"\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\p{scx=Bopomofo}"
_FALSE_PUNCTUATION = regex.compile(
    # Slashes, dots, colons, question marks and dashes, wherever they stand.
    r"[⁄∕╱⟋⧸⁁⫻⫽᜵∖⧵⧹╲ꓸꓹꓽ܁܂۔꘎‧∙⋅•⸱⸳ᐧꞏ։׃∶꞉ː˸ʔɁॽǃ‐‒–—―−˗⁃➖֊゠\u0337\u0338]"
    # The middle dot, except in Catalan's l·l.
    r"|(?<!l)·|·(?!l)"
    # East Asian strokes that read as / \ | - or . among Latin letters.
    rf"|(?<![{_EAST_ASIAN}0-9])[ノソゾン丶乀乁丿〳ー一丨ㄧㅡㅣ・](?=[a-z])"
    r"|(?<=[a-z])[ノ丶乀乁丿〳ー・](?=$|[0-9-])|^[ノ丿〳]$"
)
# These phonetic letters and small capitals imitate ordinary letters. Those that real languages use
# in their spelling are left out.
_FALSE_LATIN = regex.compile(
    r"[[\u0250-\u02af\u1d00-\u1dbf\ua730\ua731\uab30-\uab6fĸƅƽǀȷẝ]--[ɓɔɖɗəɛɣɨɲʃʉʊʋʒ]]"
    r"|[ıȷ]\p{Mn}",
    regex.V1,
)
_REPEATED_MARK = regex.compile(r"(\p{Mn})\1")
_HIDDEN_DOT = regex.compile(r"[ijl]\u0307")
_MARKS = regex.compile(r"\p{Mn}")
_STROKED = str.maketrans("ĸκкτтηпωшѡмнвεєðþ", "kkkttnnwwwmhbeedp")
_HONEST_NAMES = {"äpple.se", "äpple.nu", "äpple.fi"}  # Swedish for the fruit.


@cache
def _script_pattern() -> regex.Pattern[str]:
    named = "|".join(rf"(?P<{script}>\p{{sc={script}}})" for script in _SCRIPTS)
    return regex.compile(rf"{named}|[\p{{sc=Common}}\p{{sc=Inherited}}]|(?P<{_RARE}>.)")


def _scripts(label: str) -> set[str]:
    return {match.lastgroup for match in _script_pattern().finditer(label) if match.lastgroup}


@cache
def _brands_by_look() -> dict[str, str]:
    return {look_key(name): name for name, brand in brands().items() if brand.is_guarded}


def lookalike_reason(host: str) -> str | None:
    """How an ASCII host imitates another, in a sentence; None if it does not."""
    host = host.removesuffix(".")
    if len(host) > 253:
        return None
    if not is_international(host):
        return _imitated_brand((site_of(host) or "").partition(".")[0])
    name = unicode_name(host)
    labels = name.split(".")
    if ".".join(labels[-2:]) in _HONEST_NAMES:
        del labels[-2]
    reasons = (_label_reason(label, labels[-1]) for label in labels if not label.isascii())
    return next(filter(None, reasons), None)


def is_safe_to_show(host: str) -> bool:
    """Whether the Unicode form of an ASCII host can be trusted to be read rightly."""
    if not is_international(host):
        return True
    if len(host) > 254:
        return False
    name = unicode_name(host)
    return not (
        INVISIBLE.search(name)
        or _HIDDEN_DOT.search(name)
        or _RARE in _scripts(name)
        or any(map(idna2008_problem, host.split(".")))
        or lookalike_reason(host)
    )


def _label_reason(label: str, top_level: str) -> str | None:
    scripts = _scripts(label)
    if match := _FALSE_PUNCTUATION.search(label):
        return _("%(character)s imitates the punctuation of an address.") % {
            "character": describe(match[0])
        }
    if len(scripts) > 1 and not any(scripts <= mixture for mixture in _MIXTURES):
        return _("It mixes letters from different alphabets, such as %(character)s.") % {
            "character": describe(_odd_one_out(label))
        }
    if match := _FALSE_LATIN.search(label):
        return _("%(character)s imitates an ordinary letter.") % {
            "character": describe(match[0][0])
        }
    if _REPEATED_MARK.search(unicodedata.normalize("NFD", label)):
        return _("It repeats an accent, which looks like a single one.")
    if len({ord(digit) - int(digit) for digit in label if digit.isdecimal()}) > 1:
        return _("It mixes digits from different writing systems.")
    if len(scripts) < 2 and _passes_for_latin(label, next(iter(scripts), _RARE), top_level):
        return _("It looks like Latin letters but is written in others, such as %(character)s.") % {
            "character": describe(next(letter for letter in label if not letter.isascii()))
        }
    return _imitated_brand(label)


def _odd_one_out(label: str) -> str:
    """A letter from the script that has the fewest letters in the label."""
    letters: dict[str, list[str]] = {}
    for match in _script_pattern().finditer(label):
        if match.lastgroup:
            letters.setdefault(match.lastgroup, []).append(match[0])
    return min(letters.values(), key=len)[0]


def _passes_for_latin(label: str, script: str, top_level: str) -> bool:
    """Whether a label in another script consists only of letters that look Latin.

    It does not count under a top-level domain where that script is usual, such as Cyrillic in .ru.
    """
    if script in _NEVER_LATIN_LOOKING or top_level in _HOME_DOMAINS.get(script, ()):
        return False
    if script in _scripts(top_level):
        return False
    if script in _LATIN_LOOKING:
        return all(letter.isascii() or letter in _LATIN_LOOKING[script] for letter in label)
    return skeleton(label).isascii()


def plain_look(word: str) -> str:
    """A look key that also overlooks accents, and takes vv for w."""
    if not word.isascii():
        bare = _MARKS.sub("", unicodedata.normalize("NFD", word)).translate(_STROKED)
        word = _MARKS.sub("", look_key(bare))
    return look_key(word).replace("vv", "w")


def _imitated_brand(label: str) -> str | None:
    """Catch `paypa1` and `päypal`, which no rule about scripts can."""
    for word in label.split("-"):
        brand = _brands_by_look().get(plain_look(word))
        if brand and word != brand:
            return _("It can be mistaken for “%(name)s” but is spelled differently.") % {
                "name": brand
            }
    return None
