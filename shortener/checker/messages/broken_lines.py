"""Joining the addresses that a mail program broke across lines.

A wrong join makes up an address, while a missed one mostly loses only the end of a path. So we
join only where the next line plainly goes on with an address.
"""

import re

import urlcore

# Mail programs break lines at 64 to 80 characters, of which quotation marks take a few.
FULL_LINE = 60
MAX_HOST_LENGTH = 300

_QUOTATION = re.compile(r"^[> \t]++", re.MULTILINE)
# Without a scheme or `www.`, only a path or a hyphen at the line's end shows that more may follow.
_START = re.compile(
    r"https?://|\bwww\.|(?<![\w@./-])(?:[\w-]++\.)++(?:[a-z]{2,}+/|[\w-]++(?<=-)$)", re.IGNORECASE
)
_NEW_LINK = re.compile(r"[\W_]{0,3}(?:[a-z]{2,30}://|www\.|mailto:)", re.IGNORECASE)
_LABEL = re.compile(r"^[^\W\d_]++:")
# Bullets, emoji, opening quotation marks and the start of `text<target>` are no part of an address.
_NO_PIECE = re.compile(r"[^\w/?#&=%.~+:@,;!*-]|[^<>/=%]*+<")
_HOST = re.compile(r"(?:[\w-]++\.)+([\w-]++)(?=[/?#:]|[.,;>)]?$)")
_ORDINARY = re.compile(
    r"""[(\["'*]*+(?:
        [^\W\d_][^\W\d_A-Z]*+(?:[-'’.][^\W\d_]++)*+ | [A-Z]++    # words and abbreviations
      | (?:[A-Z][a-z]++|[ei])[A-Z][a-z]*+(?:-[^\W\d_]++)*+    # PayPal, GmbH, iPhone
      | [^\W\d_]{3,}+:[\w-]++ | [-=_*#~]{3,}+[^\W\d_]++    # Order:4711, -----Original
      | [^\W\d_]{1,4}/[^\W\d_]{1,4} | \+?\d{1,4}(?:[-./:,]\d{1,4})*+[a-zA-Z%]{0,2}    # and/or, 24/7
      | [\w.+-]++@[\w.-]++ | [-=_*#~]*+    # an e-mail address, a rule or a bullet
    )[.,;:!?)\]"'*]*+""",
    re.VERBOSE,
)
# A parcel's, an order's or a telephone's number, or a postcode.
NUMBER = re.compile(r"[+#(]?\d[\d./()-]*+[,;:!]?")
_CUT_IP_ADDRESS = re.compile(r"://(?:\d++\.){1,3}$")
_GOES_ON = re.compile(r"[/&?.][\w%]|[^=%]*+(?:=\S|%[0-9A-F]{2})")
_FILE_NAME = re.compile(r"\.(?:html?|php|aspx?|pdf|exe)\b")
_WHOLE_FILE_NAME = re.compile(r"\.(?:html|php|aspx|pdf|txt|docx|xlsx|png|jpg|zip)$")


def with_links_joined(text: str) -> str:
    """The text without its quotation marks (`> `), and with each address on one line."""
    pieces: list[str] = []
    # The start of the address with which the last line ended, if it did.
    link, is_bracketed, previous = "", False, ""
    for line in _QUOTATION.sub("", text).splitlines():
        words = line.replace("[.]", ".").split()
        joins = bool(link and words) and _continues(link, is_bracketed, previous, words)
        pieces += ["" if joins else "\n", line.rstrip()]
        last = words[-1] if words else ""
        if joins and len(words) == 1 and ">" not in last:
            link = (link + last)[:MAX_HOST_LENGTH]
        else:
            _before, bracket, last = last.rpartition("<")
            start = _START.search(last)
            link = last[start.start() :][:MAX_HOST_LENGTH] if start and ">" not in last else ""
            is_bracketed = bool(bracket)
        previous = line.rstrip()
    return "".join(pieces)


def _continues(link: str, is_bracketed: bool, previous: str, words: list[str]) -> bool:
    word = words[0]
    if previous.endswith("://"):
        return True
    if _NEW_LINK.match(word):
        # A wrapper can be broken right before the address inside it.
        return "?" in link and previous.upper().endswith(("URL=", "?Q=", "?U=", "%2F"))
    if is_bracketed and "<" not in word and (">" in word or len(words) == 1):
        return True
    if _NO_PIECE.match(word) or (NUMBER.fullmatch(word) and not _CUT_IP_ADDRESS.search(link)):
        return False
    host = link.split("://", 1)[-1]
    if not re.search("[/?#]", host):
        if word.startswith("/"):
            return not _ORDINARY.fullmatch(word)
        if _starts_with_host(host) and not word.startswith((".", "-")):
            # Both `example.co` and `example.com` are hosts, so only a path shows a break.
            is_cut = len(previous) >= FULL_LINE and "/" in word and not _starts_with_host(word)
            return is_cut and not _ORDINARY.fullmatch(word) and _starts_with_host(host + word)
        return _starts_with_host(host + word)
    if _WHOLE_FILE_NAME.search(previous[-5:]) and "?" not in link and word[0].isalnum():
        return False
    if _starts_with_host(_LABEL.sub("", word)) and "%" not in word:
        return False
    if _ORDINARY.fullmatch(word) and not _FILE_NAME.search(word):
        is_cut = previous.endswith(("-", "_", "%", "&")) or previous[-2:-1] == "%"
        return is_cut and len(words) == 1 and not word.istitle()
    if previous.endswith((",", ";", "!", ")")):
        return False
    ends_open = previous.endswith(("-", "_", "=", "&", "?", "%"))
    return len(previous) >= FULL_LINE or ends_open or bool(_GOES_ON.match(word))


def _starts_with_host(text: str) -> bool:
    host = _HOST.match(text[: 2 * MAX_HOST_LENGTH])
    return host is not None and (host[1].isdigit() or urlcore.is_top_level_domain(host[1].lower()))
