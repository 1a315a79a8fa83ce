"""A Word, Excel or PowerPoint file: a ZIP archive of XML files, pictures and embedded objects."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from io import BytesIO
from urllib.parse import unquote
from xml.etree import ElementTree
from zipfile import ZipFile, ZipInfo

from shortener.checker.messages.files import File
from shortener.checker.messages.parts import Kind, Part
from shortener.checker.messages.readers.office_xml import OfficeXml
from shortener.checker.messages.readers.pieces import in_pieces

MAX_MEMBER_BYTES = 100 * 1024 * 1024

# These are the last words of the types of relationships, by which one member names another.
_NEVER_SHOWN = {"font", "printerSettings", "thumbnail", "hdphoto", "origin", "certificate"}
_MACROS = re.compile(r"vbaProject.*|xl(?:Intl)?Macrosheet")
_OTHER_FILES = {"aFChunk", "image", "oleObject", "package"}
# A template or workbook on the author's own disk means nothing on the recipient's.
_REMOTE = re.compile(r"(?:file:/*)?\\\\|//|file://(?!/)|(?!file:)[a-z][\w+.-]++:", re.IGNORECASE)


def read(file: File) -> Iterator[Part | File]:
    with ZipFile(BytesIO(file.data)) as archive:
        if "[content_types].xml" not in map(str.lower, archive.namelist()):
            yield file.unread(Kind.UNKNOWN)
            return
        members = [each for each in archive.infolist() if each.file_size]
        if any(each.file_size > MAX_MEMBER_BYTES for each in members):
            yield file.unread(Kind.OVER_LIMIT)
        package = _Package(
            archive, [each for each in members if each.file_size <= MAX_MEMBER_BYTES]
        )
        yield from package.read(file.label)


class _Package:
    def __init__(self, archive: ZipFile, members: list[ZipInfo]) -> None:
        self._archive = archive
        self._members = [each for each in members if not each.filename.lower().endswith(".rels")]
        # For each member: what others use it as, and the types and addresses of its relationships
        # to the outside, by their IDs.
        self._uses: dict[str, set[str]] = defaultdict(set)
        self._outside: dict[str, dict[str, tuple[str, str]]] = defaultdict(dict)
        self._shared_strings: list[str] = []
        for each in members:
            if each.filename.lower().endswith(".rels"):
                self._note_relationships(each)

    def _note_relationships(self, member: ZipInfo) -> None:
        """Those of `word/document.xml` are in `word/_rels/document.xml.rels`."""
        owner = member.filename.lower().replace("_rels/", "").removesuffix(".rels")
        for each in ElementTree.fromstring(self._archive.read(member)):
            use, target = each.get("Type", "").rpartition("/")[2], each.get("Target", "")
            if each.get("TargetMode") == "External" or _REMOTE.match(target):
                self._outside[owner][each.get("Id", "")] = (use, target)
            else:
                path = posixpath.join("/", posixpath.dirname(owner), unquote(target).lower())
                self._uses[posixpath.normpath(path)[1:]].add(use)

    def read(self, label: str) -> Iterator[Part | File]:
        files, paragraphs = [], []
        # Cells refer to the shared strings, so those come first.
        for member in sorted(self._members, key=lambda each: "sharedStrings" not in each.filename):
            path = member.filename.lower()
            name, uses = f"{label}/{member.filename}".lstrip("/"), self._uses[path]
            if any(map(_MACROS.fullmatch, uses)):
                yield Part(Kind.SCRIPT, name)
            elif (uses and uses <= _NEVER_SHOWN) or (not uses and path.startswith("[trash]/")):
                continue
            elif path.endswith((".xml", ".vml")) and not uses & _OTHER_FILES:
                targets = {key: target for key, (_use, target) in self._outside[path].items()}
                xml = OfficeXml(name, targets, self._shared_strings)
                yield from _distinct(xml.read(self._archive.open(member)))
                paragraphs += xml.paragraphs
            else:
                files.append((member, name))
        yield from self._other_addresses()
        yield from in_pieces(dict.fromkeys(paragraphs))
        for member, name in files:
            yield File(self._archive.read(member), name, "application/octet-stream")

    def _other_addresses(self) -> Iterator[Part]:
        for relationships in self._outside.values():
            for use, target in relationships.values():
                if use == "hyperlink" or _REMOTE.match(target):
                    yield Part(Kind.LINK, target)
                if use in ("attachedTemplate", "oleObject", "frame") and _REMOTE.match(target):
                    # Office fetches and opens this by itself.
                    yield Part(Kind.UNKNOWN, posixpath.basename(target) or use)


def _distinct(parts: Iterator[Part]) -> Iterator[Part]:
    """A sheet can repeat one formula in thousands of rows."""
    yield from {repr(part): part for part in parts}.values()
