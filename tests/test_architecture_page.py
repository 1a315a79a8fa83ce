"""docs/architecture.md says what is true of the code."""

import re
import tomllib
from importlib import import_module

import grimp
import pytest

from shortener import fetcher, models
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


@pytest.mark.parametrize(
    ("old", "new", "names"),
    [
        ("preview.fetcher", "fetcher", fetcher.__all__),
        ("links.refusals", "core.refusals", ["Refusal"]),
        ("accounts.actors", "identity.actors", ["Actor"]),
    ],
)
def test_released_paths_give_the_same_objects(old, new, names):
    old, new = import_module(f"shortener.{old}"), import_module(f"shortener.{new}")
    assert set(names) <= set(old.__all__)
    assert all(getattr(old, name) is getattr(new, name) for name in names)


def test_released_models_and_attributes_stay():
    assert set(RELEASED_MODELS.split()) <= set(dir(models))
    assert (models.Link().is_open, models.Link(review_reason="new").is_open) == (True, False)
