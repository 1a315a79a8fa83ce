"""The path and the query, decoded."""

from dataclasses import dataclass
from urllib.parse import unquote

from urlcore.characters import visible
from urlcore.i18n import gettext as _
from urlcore.queries import query_pairs
from urlcore.tracking import tracking_parameters
from urlcore.url import Url


@dataclass(frozen=True, slots=True)
class PathLesson:
    segments: tuple[str, ...]
    folder: str
    file_name: str
    explanation: str


@dataclass(frozen=True, slots=True)
class QueryRow:
    """A name with all its values, in the order given."""

    name: str
    values: tuple[str, ...]
    is_tracking: bool
    explanation: str


def path_lesson(url: Url) -> PathLesson | None:
    """None where the path is not made of segments, as in `mailto:` and `urn:`."""
    if not url.path.startswith("/"):
        return None
    *folders, file_name = (visible(unquote(segment)) for segment in url.path[1:].split("/"))
    if file_name:
        explanation = _("The last segment is the file name; those before it are its folder.")
    elif folders:
        explanation = _(
            "The path ends in a slash, so it names a folder. The server picks the page."
        )
    else:
        explanation = _("A single slash stands for the top folder, usually the home page.")
    # An escaped slash belongs to its segment, so it stays escaped where segments are joined.
    folder = "".join(f"/{name.replace('/', '%2F')}" for name in folders) + "/"
    segments = (*folders, file_name) if file_name else tuple(folders)
    return PathLesson(segments, folder, file_name, explanation)


def query_rows(url: Url) -> tuple[QueryRow, ...]:
    # Only forms write a space as +; in `mailto:` it is a plus sign (RFC 6068, section 5).
    query = url.query.replace("+", "%2B") if url.scheme == "mailto" else url.query
    values: dict[str, list[str]] = {}
    with_plus = set()
    for field in query.split("&"):
        for name, value in query_pairs(field):
            values.setdefault(name, []).append(visible(value))
            if "+" in field:
                with_plus.add(name)
    tracking = set(tracking_parameters(url))
    rows = []
    for name, given in values.items():
        sentences = []
        if len(given) > 1:
            sentences.append(
                _("The name is repeated. Servers use the first, the last or all values.")
            )
        if name in with_plus:
            sentences.append(_("In a query, + stands for a space."))
        if name in tracking:
            sentences.append(_("It serves tracking. The page should work without it."))
        rows.append(QueryRow(visible(name), tuple(given), name in tracking, " ".join(sentences)))
    return tuple(rows)
