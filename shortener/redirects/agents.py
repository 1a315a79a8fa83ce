"""Telling programs from browsers by their User-Agent."""

import re
from collections import defaultdict

from crawleruseragents import CRAWLER_USER_AGENTS_DATA

MAX_AGENT_BYTES = 400
MAX_REMEMBERED = 10_000
MAX_SHORT_PATTERN = 12

# Every browser names one of these, also inside an app. The app's own link fetcher and HTTP
# libraries mostly give their name alone, as in `Viber/20.0` or `Microsoft Office Word 2014`.
_BROWSER = re.compile(
    rb"[Mm]ozilla|AppleWebKit|Opera[/ ]|Browser|UCWEB|MIDP|^(?:Lynx|E?Links|w3m|Dillo|NetSurf)"
)
# A phone may be called anything, such as "Spider 8", "Fever" or "XBot".
_PHONE_MODEL = re.compile(
    rb"\(Linux; (?:U; |arm\w*; )?Android [\d.]+; (?:\w\w[-_]\w\w; )?([^;)]{4,60}?)(?: Build/|[;)])"
)
# No browser gives an address to write to, or calls itself a bot. Cubot is a brand of phones, and
# a few old browsers call themselves compatible.
PROGRAM_SIGNS = (
    r"http:// https:// mailto: bot\b(?<![Cc]ubot) Bot\b Crawler crawler Spider spider Preview\b "
    r"compatible;\s(?!MSIE|Konqueror|U;|IBrowse)"
)
# Fetchers, mostly of chat, social and office programs, that may otherwise look like a browser.
FETCHERS = (
    "ms-office MSOffice Nutch PhantomJS Cardyb LinkExpander kakaotalk-scrap line-poker "
    "Akkoma BookWyrm Friendica GoToSocial Hubzilla Iceshrimp Misskey Pleroma Sharkey Summaly"
)
# The crawler list has these patterns, but they match people: browsers inside apps, a release of
# Android, and words in the names of devices.
PEOPLE = {"MetaIAB Facebook", r"Code\/1\.", r"Trae\/", r"AP3A\.240617\.008", "Fluid", "Sonic"}


def _factored(patterns: list[str]) -> str:
    """Join patterns into one, sharing their common starts: `ab|ac` becomes `a(?:b|c)`.

    With a flat list of alternatives, `re` would try hundreds of patterns at every position.
    """
    endings = defaultdict(list)
    choices = []
    for pattern in patterns:
        if len(patterns) > 1 and re.match(r"\w[\w ]", pattern) and "|" not in pattern:
            endings[pattern[0]].append(pattern[1:])
        else:
            choices.append(pattern)
    choices += [f"{first}(?:{_factored(rest)})" for first, rest in endings.items()]
    return "|".join(choices)


def _compile() -> re.Pattern[bytes]:
    """Our own patterns and the crawler list's, but for short ones that ours make needless.

    Short patterns match people too: the list has `Viber` for that app's fetcher, which names no
    browser and so is known anyhow, but the browser inside the app also says `Viber`.
    """
    own = [*PROGRAM_SIGNS.split(), *FETCHERS.split()]
    signs = re.compile(_factored(own).encode())
    listed = {
        crawler["pattern"]
        for crawler in CRAWLER_USER_AGENTS_DATA
        if len(crawler["pattern"]) > MAX_SHORT_PATTERN
        or not crawler["instances"]
        or not all(_is_program(example.encode(), signs) for example in crawler["instances"])
    }
    return re.compile(_factored(sorted({*own, *listed} - PEOPLE)).encode())


def _is_program(agent: bytes, signs: re.Pattern[bytes]) -> bool:
    agent = agent[:MAX_AGENT_BYTES]
    if phone := _PHONE_MODEL.search(agent):
        # Apps repeat the model further on.
        agent = agent.replace(phone[1], b"")
    return not _BROWSER.search(agent) or bool(signs.search(agent))


_SIGNS = _compile()
# The keys are hashes, so that no visitor's User-Agent is kept, even in memory.
_results: dict[int, bool] = {}


def is_automated(agent: bytes) -> bool:
    result = _results.get(hash(agent))
    if result is None:
        if len(_results) >= MAX_REMEMBERED:
            _results.clear()
        result = _results[hash(agent)] = _is_program(agent, _SIGNS)
    return result
