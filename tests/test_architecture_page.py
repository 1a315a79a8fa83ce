"""The pages on the architecture and on Python names say what is true of the code."""

import re
import tomllib
from importlib import import_module

from shortener import models
from tests.support.server import ROOT

PAGE = (ROOT / "docs/contributors/architecture.md").read_text("utf-8")
PYTHON_PAGE = (ROOT / "docs/programmers/python.md").read_text("utf-8")
RELEASED_MODELS = """
    ApiToken AuditEntry CacheEntry Change ChangeCounter ClickTotal ClickWriter Controls DailyClicks
    Effect Feed FeedEntry ImportJob ImportedLink Link ManageKey Notice RateCount ReferrerClicks
    Report Rule Stop Tag Trace UploadChunk User YourlsSignature
"""


def test_table_of_packages_has_the_order_that_is_enforced():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    _commands, *layers = project["tool"]["importlinter"]["contracts"][0]["layers"]
    table = PAGE.partition("| Package | Job |")[2].partition("\n\n")[0]
    assert re.findall(r"(?m)^\| `(\w+)`", table) == layers


def test_every_package_says_its_job():
    packages = (ROOT / "shortener").rglob("__init__.py")
    silent = [path.parent.name for path in packages if not path.read_text().startswith('"""')]
    assert silent == ["migrations"]


def test_supported_names_are_where_the_page_says():
    table = PYTHON_PAGE.partition("## Supported Python names")[2]
    rows = re.findall(r"(?m)^\| `([\w.]+)` \| (.*) \|$", table)
    assert len(rows) == 12
    for module, names in rows:
        assert set(re.findall(r"`([A-Za-z][a-z_]+)`", names)) <= set(dir(import_module(module)))
    assert set(RELEASED_MODELS.split()) <= set(dir(models))
