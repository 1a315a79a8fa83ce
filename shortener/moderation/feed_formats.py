"""Reading block lists: a URL or host a line, hosts files, ad-blocker lists and tables of URLs."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import IO

import urlcore
from shortener.screening.address_keys import AddressKey, host_key

MAX_BYTES = 256 * 1024 * 1024
MAX_ENTRIES = 2_000_000
# A small compressed file can hold millions of empty or repeated lines.
MAX_LINES = 3 * MAX_ENTRIES
MAX_LINE_LENGTH = 4 * urlcore.MAX_LENGTH
SEPARATORS = ",;\t|"
GZIP_START = b"\x1f\x8b"
# An ad blocker's rule with any other option applies only to some requests, or to parts of pages.
WHOLE_PAGE_OPTIONS = {"", "all", "doc", "document", "important"}

_URL = re.compile(r"(?:https?|ftp)://\S", re.IGNORECASE)
_HOSTS_LINE = re.compile(r"(?:\d+\.\d+\.\d+\.\d+|[0-9a-f]*:[0-9a-f:]*(?:%\w+)?)\s+([^#]+)")
_BARE_HOST = re.compile(r"(?:\*\.)?([\w-]+(?:\.[\w-]+)+)\.?(?:\s+#.*)?")
_BARE_PAGE = re.compile(r"(?![\d.]+/\d+$)[\w-]+(?:\.[\w-]+)+(?::\d+)?/\S*")
_AD_BLOCKER_LINE = re.compile(r"\|\|([\w.-]+)(/[^\s*^|$]*)?\^?\|?(?:\$(\S*))?")
_HEADER = re.compile(r'(?:^|[#,;\t|])[\s"]*+url[\s"]*(?:$|[,;\t|])', re.IGNORECASE)


class BadFeed(Exception):
    """Says why a list cannot be used. It never quotes the list."""


@dataclass
class Listing:
    keys: set[str] = field(default_factory=set)
    # The host keys under which a listed link may be found.
    hosts: set[str] = field(default_factory=set)
    skipped: int = 0

    def add_page(self, address: str) -> bool:
        """List this page only, because one bad page says nothing about the rest of its host."""
        try:
            key = AddressKey.of(urlcore.parse(address))
        except urlcore.InvalidUrl:
            return False
        self.keys.add(key.page_key)
        self.hosts.add(key.bare_host)
        return True

    def add_host(self, name: str) -> bool:
        try:
            url = urlcore.parse(f"http://{name}/")
        except urlcore.InvalidUrl:
            return False
        # A hosts file starts with the computer's own names.
        if url.host in ("0.0.0.0", "localhost.localdomain") or "." not in url.host:
            return True
        if url.ip is None and (url.site is None or urlcore.has_many_publishers(url)):
            return False
        self.keys.add(key := host_key(url))
        self.hosts.add(key)
        return True


def read_listing(file: IO[bytes]) -> Listing:
    try:
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                largest = max(archive.infolist(), key=lambda member: member.file_size)
                return _read(_lines(archive.open(largest)))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise BadFeed("The ZIP file is empty, damaged or encrypted.") from error
    file.seek(0)
    is_gzip = file.read(len(GZIP_START)) == GZIP_START
    file.seek(0)
    try:
        return _read(_lines(gzip.GzipFile(fileobj=file, mode="rb") if is_gzip else file))
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise BadFeed("The gzip file is damaged or cut short.") from error


def _lines(file: IO[bytes] | gzip.GzipFile) -> Iterator[str]:
    size = count = 0
    text = io.TextIOWrapper(file, encoding="utf-8-sig", errors="replace")
    while line := text.readline(MAX_LINE_LENGTH):
        size, count = size + len(line), count + 1
        if count > MAX_LINES:
            raise BadFeed(f"The list has more than {MAX_LINES:,} lines.")
        if size > MAX_BYTES:
            raise BadFeed(f"The list is larger than {MAX_BYTES // 2**20} MB.")
        if len(line) == MAX_LINE_LENGTH:
            raise BadFeed(f"A line has {MAX_LINE_LENGTH:,} characters or more.")
        if "\0" in line:
            raise BadFeed("The file is not UTF-8 text. Save it as UTF-8.")
        yield line.rstrip("\n")


def _read(lines: Iterable[str]) -> Listing:
    listing = Listing()
    separator, column = "", 0
    understood = 0
    for line in lines:
        if not (text := line.strip(f' \xa0\x1a"{SEPARATORS}')):
            continue
        # URLhaus keeps its header in a comment.
        if "://" not in line and _HEADER.search(line):
            separator = _separator(line)
            names = [cell.strip('# "').lower() for cell in _cells(line, separator)]
            column = names.index("url") if "url" in names else 0
            separator = separator if "url" in names and len(names) > 1 else ""
        elif not text.startswith(("#", "!", "[Adblock")):
            if separator:
                line = "".join(_cells(line, separator)[column : column + 1])
            if _add(listing, line.strip()):
                understood += 1
            else:
                listing.skipped += 1
        if len(listing.keys) > MAX_ENTRIES:
            raise BadFeed(f"The list has more than {MAX_ENTRIES:,} entries.")
    if not listing.keys:
        raise BadFeed("The list is empty: no line holds a URL or a host name.")
    # Allow a few unreadable lines, such as a title, but do not take an error page for a list
    # just because it mentions a host name.
    if listing.skipped > max(understood, 5):
        raise BadFeed("This is not a block list: most lines hold no URL or host name.")
    return listing


def _add(listing: Listing, line: str) -> bool:
    if _URL.match(line):
        return listing.add_page(line)
    if rule := _AD_BLOCKER_LINE.fullmatch(line):
        host, path, options = rule.groups("")
        if not WHOLE_PAGE_OPTIONS.issuperset(options.split(",")):
            return False
        return (
            listing.add_page(f"http://{host}{path}") if path.strip("/") else listing.add_host(host)
        )
    if names := _HOSTS_LINE.match(line):
        added = [listing.add_host(name) for name in names[1].split()]
        return any(added)
    if name := _BARE_HOST.fullmatch(line):
        return listing.add_host(name[1])
    if _BARE_PAGE.fullmatch(line):
        return listing.add_page(f"http://{line}")
    # A table without a header.
    address = next(filter(_URL.match, _cells(line, _separator(line))), None)
    return address is not None and listing.add_page(address)


def _separator(line: str) -> str:
    return max(SEPARATORS, key=line.count)


def _cells(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]
