"""Every link between the manual's pages, and every page that the source names, can be found."""

import re

from tests.support.server import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])
SOURCE_FOLDERS = ["shortener", "urlcore", "deploy", "tests", ".ci"]


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))


def anchors(page):
    """The anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", re.sub(r"`.*?`", "", prose(page))):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def mentions(file):
    text = file.read_text("utf-8", errors="replace")
    for path, anchor in re.findall(r"\b(docs/[\w/-]+\.md)(?:#([\w-]+))?", text):
        yield ROOT / path, anchor


def test_every_reference_to_a_page_leads_somewhere():
    files = [file for folder in SOURCE_FOLDERS for file in (ROOT / folder).rglob("*")]
    sources = [file for file in files if file.is_file() and file.suffix != ".pyc"]
    references = [(page, *link) for page in PAGES for link in links(page)]
    references += [(file, *mention) for file in sources + PAGES for mention in mentions(file)]
    assert references
    broken = [
        f"{origin.relative_to(ROOT)}: {target.name}#{anchor}"
        for origin, target, anchor in references
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_readme_lists_every_page():
    listed = {target for target, _anchor in links(ROOT / "README.md")}
    assert set(PAGES) - listed == {ROOT / "README.md"}
