"""Reading a query as servers do."""

from urllib.parse import parse_qsl


def query_pairs(query: str) -> list[tuple[str, str]]:
    """Names and values in order: `+` is a space, and a name may repeat or have no value."""
    return parse_qsl(query, keep_blank_values=True)
