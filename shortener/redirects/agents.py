"""Telling programs from browsers by their User-Agent."""

import re
from collections import defaultdict
from collections.abc import Iterable

from crawleruseragents import CRAWLER_USER_AGENTS_DATA

MAX_AGENT_BYTES = 400
MAX_REMEMBERED = 10_000

# We leave these patterns out of the crawler list, because they also match people: browsers inside
# apps, and words in the names of devices.
PEOPLE = {"MetaIAB Facebook", r"Code\/1\.", r"Trae\/", "Fluid", "Sonic"}
FEDIVERSE = (
    "Akkoma Bonfire BookWyrm Calckey Firefish FoundKey Friendica GoToSocial Hubzilla Iceshrimp "
    "Lemmy Mastodon Mbin Misskey Mitra PeerTube PieFed Pixelfed Pleroma Sharkey Takahe snac/"
)
LIBRARIES = r"http\.rb/ Dart/ Deno/ Faraday GuzzleHttp Java/ Python/ python- undici ^node ^Ruby"
# No browser puts a web address in its User-Agent, or calls itself a bot. The exception is Cubot,
# which is a brand of phones.
BOT_WORDS = r"http:// https:// bot\b(?<![Cc]ubot) Bot\b Crawler crawler Spider spider Preview\b"


def _factored(patterns: Iterable[str]) -> str:
    """Join patterns into one, sharing their common starts: `ab|ac` becomes `a(?:b|c)`.

    With a flat list of alternatives, `re` would try all 1,500 patterns at every position.
    """
    endings = defaultdict(list)
    choices = []
    for pattern in patterns:
        if re.match(r"\w[\w ]", pattern) and "|" not in pattern:
            endings[pattern[0]].append(pattern[1:])
        else:
            choices.append(pattern)
    choices += [f"{first}(?:{_factored(rest)})" for first, rest in endings.items()]
    return "|".join(choices)


def _compile() -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
    patterns = {crawler["pattern"] for crawler in CRAWLER_USER_AGENTS_DATA} - PEOPLE
    patterns.update(FEDIVERSE.split(), LIBRARIES.split(), BOT_WORDS.split())
    anchored = {pattern for pattern in patterns if pattern.startswith("^")}
    return (
        re.compile("|".join(sorted(anchored)).encode()),
        re.compile(_factored(sorted(patterns - anchored)).encode()),
    )


_AT_THE_START, _ANYWHERE = _compile()
# The keys are hashes, so that no visitor's User-Agent is kept, even in memory.
_verdicts: dict[int, bool] = {}


def is_automated(agent: bytes) -> bool:
    verdict = _verdicts.get(hash(agent))
    if verdict is None:
        if len(_verdicts) >= MAX_REMEMBERED:
            _verdicts.clear()
        verdict = _verdicts[hash(agent)] = bool(
            not agent or _AT_THE_START.match(agent) or _ANYWHERE.search(agent, 0, MAX_AGENT_BYTES)
        )
    return verdict
