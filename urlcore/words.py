"""Long word lists, written as running text or kept in a file under `data/`."""

from importlib.resources import files


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def data_rows(name: str) -> list[list[str]]:
    """The words on each line of a data file. Empty lines and `#` comments are left out."""
    lines = files("urlcore").joinpath("data", name).read_text("utf-8").splitlines()
    return [row for line in lines if (row := line.partition("#")[0].split())]
