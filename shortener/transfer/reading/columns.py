"""Which column holds what, by its name in any product we know or in a person's spreadsheet."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from shortener.links.options import EXPORTED

# These are the column names for each of our fields. If a file has two columns for one field, the
# name that is listed first here wins.
_NAMES = {
    "url": """long_url original_url destination_url target_url destination target long_link
        original_link full_url redirect_url redirect_to ziel ziel_url zieladresse url urls
        web_address website link links address adresse long_address lange_adresse lange_url
        landing_page zielseite""",
    "slug": """slug short_code keyword custom_slug back_half custom_back_half short_name alias
        custom_alias kurzname code key short""",
    # These hold the slug as a path, which may have slashes around it and percent escapes.
    "path": "slashtag short_path short_slug kürzel kuerzel",
    "short_url": "short_url short_link bitlink bitly_link shortened_url shortened_link kurzlink",
    "other_short_urls": "custom_bitlinks custom_bitlink custom_links custom_link keyword_link",
    "domain": "domain short_domain",
    "title": "title link_title page_title titel description beschreibung name label",
    "tags": "tags tag labels schlagworte schlagwörter schlagwort",
    "created_at": """created_at date_created created creation_date created_date created_on
        creation_time timestamp erstellt erstellt_am date_added added date datum""",
    "clicks": """visits_summary.non_bots clicks total_clicks click_count clicks_total visits
        visit_count visits_count total_visits visits_summary.total engagements total_engagements
        engagements_max_history user_clicks hits klicks aufrufe""",
    "bot_clicks": "bot_clicks visits_summary.bots",
    "expires_at": """expires_at expire_in meta.valid_until valid_until expires expires_on expiry
        expiry_date expiration expiration_date expiration_at""",
    "starts_at": "starts_at meta.valid_since valid_since valid_from starts starts_on start_date",
    "max_visits": "max_visits meta.max_visits visit_limit max_clicks",
    "banned": "banned blocked is_banned is_blocked",
    "disabled": "disabled is_disabled inactive is_inactive deactivated suspended",
    "active": "active is_active aktiv",
    "enabled": "enabled is_enabled",
    "deleted": "deleted is_deleted",
    "password": "password has_password password_protected",
    "redirect_rules": """has_redirect_rules device_long_urls.android device_long_urls.ios
        device_long_urls.desktop dynamic_routing_destinations""",
    "owner": "owner username user created_by besitzer",
}
_OUR_COLUMNS = """status group typed visits_left made_anonymously edited_at destination_changed_at
    site_changed_at deleted_at blocked_at block_reason review_reason warned_at dangers approved_at
    daily_clicks referrers check_result checked_at broken_since restorable password_hash"""
_OUR_NAMES = {name: name for name in [*_OUR_COLUMNS.split(), *(each.name for each in EXPORTED)]}

# These columns give the slug and domain that a link had at its source.
NAMING = frozenset({"slug", "vague_slug", "path", "short_url", "vague_short_url", "domain"})


def name_key(name: str) -> str:
    name = unicodedata.normalize("NFKC", name[:200]).casefold()
    return re.sub(r"[\W_]", "", re.sub(r"\(.*?\)|\[.*?\]", "", name))


_MEANINGS = {
    name_key(name): (meaning, rank)
    for meaning, names in (_OUR_NAMES | _NAMES).items()
    for rank, name in enumerate(names.split())
}
# These names usually mean the destination. If another column has a clearer name for the
# destination, they may hold the short link instead.
_SECOND_MEANINGS = {"address": "slug", "link": "vague_short_url", "url": "vague_short_url"}
# These names usually mean the slug, but may also hold a cost centre or a search term. If the file
# has a column of short links too, that one is trusted more.
_VAGUE_SLUGS = frozenset({"keyword", "alias", "code", "key", "short"})


@lru_cache(maxsize=64)
def recognise(names: Sequence[str]) -> dict[str, int]:
    """Map our name for each recognised column to its position. `names` must be a tuple."""
    keys = [name_key(name) for name in names]
    positions: dict[str, int] = {}
    for (meaning, _rank), position in sorted(
        (_MEANINGS[key], position) for position, key in enumerate(keys) if key in _MEANINGS
    ):
        positions.setdefault(meaning, position)
    destination = keys[positions["url"]] if "url" in positions else ""
    for position, key in enumerate(keys):
        # Kutt calls the slug "address" and the destination "target". In any other file, an extra
        # "address" column may well be a postal address.
        is_street = key == "address" and destination != "target"
        if key in _SECOND_MEANINGS and key != destination and not is_street:
            positions.setdefault(_SECOND_MEANINGS[key], position)
    # YOURLS's export plugin writes source,target,hits. Elsewhere a source is a campaign's.
    if destination == "target" and {"source", "hits"} <= set(keys):
        positions.setdefault("path", keys.index("source"))
    # Kutt's list for administrators names each link's owner by their e-mail address.
    if destination == "target" and {"address", "email"} <= set(keys):
        positions.setdefault("owner", keys.index("email"))
    if positions.keys() & {"slug", "short_url"}:
        positions.pop("path", None)
    if "short_url" in positions:
        positions.pop("vague_short_url", None)
    has_short_url = "short_url" in positions or "vague_short_url" in positions
    if has_short_url and "slug" in positions and keys[positions["slug"]] in _VAGUE_SLUGS:
        positions["vague_slug"] = positions.pop("slug")
    return positions


@lru_cache(maxsize=64)
def unread_positions(names: Sequence[str]) -> list[int]:
    """The columns that may hold slugs unnoticed: the unknown ones, and those with vague names."""
    positions = recognise(names)
    sure = {
        position
        for meaning, position in positions.items()
        if meaning != "vague_short_url" and name_key(names[position]) != "name"
    }
    return [position for position in range(len(names)) if position not in sure]


def repeated_name(names: Sequence[str]) -> str | None:
    """The name of a destination or slug column that appears twice, which makes it ambiguous."""
    keys = [name_key(name) for name in names]
    for meaning, position in recognise(names).items():
        if meaning in ("url", "slug", "vague_slug") and keys.count(keys[position]) > 1:
            return names[position]
    return None
