"""Findings about the kind of server that an address names."""

from urlcore.findings import Finding, Level
from urlcore.hosts.sites import registered_domain
from urlcore.i18n import gettext as _
from urlcore.url import Url
from urlcore.words import words

# Services whose links can lead anywhere. `youtu.be` and its like lead only to their own site.
_SHORTENERS = words("""
    1url.com adf.ly aka.ms amzn.to b.link bc.vc bit.do bit.ly bitly.com bitly.ws bl.ink buff.ly
    chilp.it clck.ru cli.gs cutt.ly cutt.us da.gd db.tt dlvr.it dub.sh eepurl.com fb.me geni.us
    git.io goo.gl goo.su han.gl hubs.la hubs.ly ift.tt is.gd j.mp kurzelinks.de kutt.it lnk.to
    lnkd.in mcaf.ee me-qr.com ogy.de ouo.io ow.ly po.st q-r.to qr.ae qrco.de rb.gy rebrand.ly s.id
    short.gy short.io shorte.st shorturl.at shorturl.com smarturl.it snip.ly soo.gd spoo.me
    surl.li t.cn t.co t.ly t1p.de t2m.io tiny.cc tiny.one tinyurl.com tr.im trib.al u.to ur1.ca
    url.cn urlz.fr v.gd v.ht vk.cc wp.me x.co x.gd y2u.be
""")
# Anyone can publish on these sites, yet the Public Suffix List does not say so. On the shared hosts
# each author gets a path, and on the shared domains a subdomain.
_SHARED_HOSTS = words("""
    1drv.ms acrobat.adobe.com airtable.com archive.org bitbucket.org canva.com cdn.discordapp.com
    codeberg.org codepen.io dl.dropboxusercontent.com docs.google.com drive.google.com
    drive.usercontent.google.com dropbox.com express.adobe.com firebasestorage.googleapis.com
    form.jotform.com forms.cloud.microsoft forms.gle forms.microsoft.com forms.office.com
    gist.github.com github.com gitlab.com groups.google.com huggingface.co ipfs.io linktr.ee
    lookerstudio.google.com mediafire.com medium.com mega.nz notion.so onedrive.live.com
    pastebin.com script.google.com sites.google.com sourceforge.net storage.cloud.google.com
    storage.googleapis.com sway.cloud.microsoft sway.office.com t.me telegra.ph we.tl
    web.archive.org wetransfer.com
""")
_SHARED_DOMAINS = words("""
    box.com googleusercontent.com jimdosite.com medium.com sharepoint.com sourceforge.io
    sourceforge.net substack.com tumblr.com typeform.com weebly.com wordpress.com
""")


def _bare_host(url: Url) -> str:
    return url.host.removesuffix(".").removeprefix("www.")


def is_shared_host(url: Url) -> bool:
    """Whether anyone can publish under this very host, or under the trusted name it ends in."""
    domain = registered_domain(url.host)
    return _bare_host(url) in _SHARED_HOSTS or domain in _SHARED_DOMAINS or domain != url.site


def shared_host(url: Url) -> Finding | None:
    if not is_shared_host(url):
        return None
    host = _bare_host(url)
    name = host if host in _SHARED_HOSTS else registered_domain(url.host)
    message = _("Anyone can publish under %(name)s, so that name does not tell who made this page.")
    return Finding("shared-host", Level.NOTE, message % {"name": name})


def shortener_host(url: Url) -> Finding | None:
    """Warn about a short link, but not about a shortener's home page, which hides no address."""
    host = _bare_host(url)
    is_shortener = host in _SHORTENERS or host.endswith((".page.link", ".app.link", ".short.gy"))
    if not is_shortener or (url.path in ("", "/") and not url.query):
        return None
    message = _("%(host)s is a link shortener, so this address hides where it ends.")
    return Finding("shortener-host", Level.WARNING, message % {"host": host})


def ip_host(url: Url) -> Finding | None:
    if url.ip is None:
        return None
    message = _("It leads to the bare number %(host)s. There is no name to tell whose site it is.")
    return Finding("ip-host", Level.WARNING, message % {"host": url.host})


def unencrypted(url: Url) -> Finding | None:
    if url.scheme not in ("http", "ws", "ftp", "telnet"):
        return None
    message = _("The connection is not encrypted, so others on the way can read or change it.")
    return Finding("unencrypted", Level.NOTE, message)


def unusual_port(url: Url) -> Finding | None:
    """The parser drops a default port, so one that remains was chosen."""
    if url.port is None:
        return None
    message = _("It uses port %(port)d instead of the usual one. Some networks block that.")
    return Finding("unusual-port", Level.NOTE, message % {"port": url.port})
