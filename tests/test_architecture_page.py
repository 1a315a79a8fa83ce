"""docs/architecture.md says what is true of the code."""

import re
import tomllib
from importlib import import_module

import grimp

from shortener import models
from tests.support.server import ROOT

PAGE = (ROOT / "docs" / "architecture.md").read_text("utf-8")
RELEASED_MODELS = """
    ApiToken AuditEntry CacheEntry Change ChangeCounter ClickTotal ClickWriter Controls DailyClicks
    Effect Feed FeedEntry ImportJob ImportedLink Link ManageKey Notice RateCount ReferrerClicks
    Report Rule Stop Tag Trace UploadChunk User YourlsSignature
"""


def test_picture_is_the_real_import_graph():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    _commands, *layers = project["tool"]["importlinter"]["contracts"][0]["layers"]
    graph = grimp.build_graph("shortener", cache_dir=None)

    def imported_by(importer):
        return [
            name
            for name in layers
            if name != importer
            and graph.direct_import_exists(
                importer=f"shortener.{importer}", imported=f"shortener.{name}", as_packages=True
            )
        ]

    drawn = [(name, used.split()) for name, used in re.findall(r"(?m)^(\w+) +→(.*)$", PAGE)]
    assert drawn == [(name, imported_by(name)) for name in layers]


def test_every_package_says_its_job():
    packages = (ROOT / "shortener").rglob("__init__.py")
    silent = [path.parent.name for path in packages if not path.read_text().startswith('"""')]
    assert silent == ["migrations"]


def test_supported_names_are_where_the_page_says():
    table = PAGE.partition("## Supported Python names")[2]
    rows = re.findall(r"(?m)^\| `([\w.]+)` \| (.*) \|$", table)
    assert len(rows) == 12
    for module, names in rows:
        assert set(re.findall(r"`([A-Za-z][a-z_]+)`", names)) <= set(dir(import_module(module)))
    assert set(RELEASED_MODELS.split()) <= set(dir(models))
