"""Findings about the path and the query."""

import re
from urllib.parse import unquote

from urlcore.characters import INVISIBLE, excerpt
from urlcore.findings import Finding, FindingKind, Level
from urlcore.i18n import gettext as _
from urlcore.i18n import gettext_noop, ngettext
from urlcore.queries import query_pairs
from urlcore.tracking import tracking_parameters
from urlcore.url import Url
from urlcore.words import words

_PROGRAMS = words("""
    apk appimage appinstaller application appx appxbundle bat chm cmd command cpl crx deb dll dmg
    docm exe gadget hta ipa iso jar jnlp jse lnk mobileconfig msc msi msix msixbundle msp pif pkg
    pptm ps1 reg rpm run scf scr sh vbe vbs wsf wsh xapk xlam xll xlsm xpi
""")
# Ordinary paths end like these too, so they count only for a file that is really downloaded.
_DOWNLOADED_PROGRAMS = _PROGRAMS | words("""
    appref-ms diagcab dotm img inf js library-ms mst one potm ppam ppsm psm1 pyw rdp search-ms
    settingcontent-ms url vhd vhdx website wsc xla xltm
""")
_PROGRAM_TYPES = {
    "application/hta": "hta",
    "application/java-archive": "jar",
    "application/msix": "msix",
    "application/vnd.android.package-archive": "apk",
    "application/vnd.debian.binary-package": "deb",
    "application/vnd.microsoft.portable-executable": "exe",
    "application/vnd.ms-excel.sheet.macroenabled.12": "xlsm",
    "application/vnd.ms-powerpoint.presentation.macroenabled.12": "pptm",
    "application/vnd.ms-word.document.macroenabled.12": "docm",
    "application/x-apple-aspen-config": "mobileconfig",
    "application/x-apple-diskimage": "dmg",
    "application/x-bat": "bat",
    "application/x-chrome-extension": "crx",
    "application/x-dosexec": "exe",
    "application/x-iso9660-image": "iso",
    "application/x-java-jnlp-file": "jnlp",
    "application/x-ms-application": "application",
    "application/x-ms-installer": "msi",
    "application/x-ms-shortcut": "lnk",
    "application/x-msdos-program": "exe",
    "application/x-msdownload": "exe",
    "application/x-msi": "msi",
    "application/x-rpm": "rpm",
    "application/x-sh": "sh",
    "application/x-xpinstall": "xpi",
}
# Ordinary paths end in `example.com` or `three.js`, but not after a document's extension, as
# in `invoice.pdf.js`.
_DISGUISED_PROGRAM = re.compile(r".\.(?:pdf|docx?|xlsx?|jpe?g|png|txt|mp[34])[ _]*\.(?:js|com)$")
_FILE_PARAMETERS = frozenset({"file", "filename", "download", "attachment"})
_CODE_HOSTS = frozenset({"github.com", "gitlab.com", "codeberg.org", "bitbucket.org"})
_RAW_FILE = re.compile(r"/(?:raw|media|releases|downloads|uploads|files|attachments)/")
_DOUBLE_ESCAPE = re.compile(r"%25[0-9A-Fa-f]{2}")


EXECUTABLE_DOWNLOAD = FindingKind(
    "executable-download",
    Level.WARNING,
    gettext_noop("It leads to a file that can run as a program."),
)


def executable_download(url: Url) -> Finding | None:
    if not url.path.startswith("/") or _is_page_about_a_file(url):
        return None
    last_segment = url.path.rpartition("/")[2]
    names = [unquote(last_segment), unquote(last_segment.partition(";")[0])]
    if "." in url.query or "%" in url.query:
        names += [value for key, value in query_pairs(url.query) if key.lower() in _FILE_PARAMETERS]
    return next(filter(None, (_program(name, "", _PROGRAMS) for name in names)), None)


def executable_file(name: str, media_type: str = "") -> Finding | None:
    """Warn about a download that can run programs, by its name or else by its media type."""
    return _program(name, media_type, _DOWNLOADED_PROGRAMS)


def _program(name: str, media_type: str, extensions: frozenset[str]) -> Finding | None:
    # Windows drops dots and spaces from the end of a file name.
    plain = (name if name.isprintable() else INVISIBLE.sub("", name)).rstrip(". ").lower()
    _stem, dot, extension = plain.rpartition(".")
    if not (dot and (extension in extensions or _DISGUISED_PROGRAM.search(plain))):
        extension = _PROGRAM_TYPES.get(media_type.partition(";")[0].strip().lower(), "")
    if not extension:
        return None
    message = _(
        "It seems to download a .%(extension)s file, which can run programs on your device."
        " Open it only if you trust the site and expected it."
    )
    return EXECUTABLE_DOWNLOAD.finding(message % {"extension": extension})


def _is_page_about_a_file(url: Url) -> bool:
    if url.host in _CODE_HOSTS:
        return not _RAW_FILE.search(url.path) and "raw" not in url.query
    return url.host.endswith(".wikipedia.org") and url.path.startswith("/wiki/")


DOUBLE_ENCODING = FindingKind(
    "double-encoding", Level.NOTE, gettext_noop("Part of the address is encoded twice.")
)


def double_encoding(url: Url) -> Finding | None:
    match = _DOUBLE_ESCAPE.search(url.href)
    if match is None:
        return None
    message = _(
        "%(twice)s looks like %(once)s encoded a second time. That is normal for an address inside"
        " an address, but elsewhere the link may be damaged."
    )
    details = {"twice": match[0], "once": unquote(match[0])}
    return DOUBLE_ENCODING.finding(message % details)


TRACKING_PARAMETERS = FindingKind(
    "tracking-parameters", Level.NOTE, gettext_noop("The address has tracking parameters.")
)


def has_tracking(url: Url) -> Finding | None:
    names = tracking_parameters(url)
    if not names:
        return None
    message = ngettext(
        "The parameter %(names)s tells the site where the visitor came from.",
        "The parameters %(names)s tell the site where the visitor came from.",
        len(names),
    )
    return TRACKING_PARAMETERS.finding(message % {"names": excerpt(", ".join(names))})


CHECKS = (executable_download, double_encoding, has_tracking)
