"""Query parameters that follow a person or a campaign and do not select a page."""

from urllib.parse import unquote_plus

from urlcore.parsing import parse
from urlcore.url import Url
from urlcore.words import words

_PREFIXES = ("utm_", "mtm_", "hsa_")
_EVERYWHERE = words("""
    __hsfp __hssc __hstc _branch_match_id _ga _gl _hsenc _hsmi _kx _openstat ck_subscriber_id dclid
    ef_id epik fb_action_ids fb_action_types fb_ref fb_source fbclid gad_campaignid gad_source
    gbraid gclid gclsrc hsctatracking igsh igshid irclickid li_fat_id mc_cid mc_eid mibextid
    mkt_tok ml_subscriber ml_subscriber_hash msclkid oly_anon_id oly_enc_id piwik_campaign
    piwik_kwd pk_campaign pk_cid pk_content pk_keyword pk_kwd pk_medium pk_source rb_clickid
    rdt_cid s_cid s_kwcid sccid srsltid ttclid twclid vero_conv vero_id wbraid wickedid wt.mc_id
    wt_mc wt_zmc xtor yclid ysclid
""")
# These names track only on the given sites. Elsewhere they may select the page, so they stay.
_BY_SITE = {
    "linkedin.com": {"trk", "trackingid", "rcm"},
    "spotify.com": {"si"},
    "twitter.com": {"ref_src", "ref_url", "s", "t"},
    "x.com": {"ref_src", "ref_url", "s", "t"},
    "youtu.be": {"si"},
    "youtube.com": {"si"},
}


def _fields(url: Url) -> list[tuple[str, str | None]]:
    """Each field of the query as written, with its name if it tracks."""
    local = _BY_SITE.get(url.site or "", ())
    fields = []
    for field in url.query.split("&"):
        name = unquote_plus(field.partition("=")[0])
        key = name.lower().removeprefix("amp;")
        tracks = key.startswith(_PREFIXES) or key in _EVERYWHERE or key in local
        fields.append((field, name if tracks else None))
    return fields


def tracking_parameters(url: Url) -> list[str]:
    """The names of the tracking parameters in `url`, each once, in order."""
    if not url.query:
        return []
    return list(dict.fromkeys(name for _field, name in _fields(url) if name))


def without_tracking(url: Url) -> Url:
    """`url` without its tracking parameters. Every other byte stays as it is."""
    if not tracking_parameters(url):
        return url
    kept = "&".join(field for field, name in _fields(url) if not name)
    resource, hash_sign, fragment = url.href.partition("#")
    return parse(resource.partition("?")[0] + (f"?{kept}" if kept else "") + hash_sign + fragment)
