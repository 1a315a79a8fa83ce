"""What we import is declared, and a library that lacks a part we rely on stops us loudly."""

import ast
import runpy
import sys
import tomllib
from importlib.metadata import packages_distributions
from pkgutil import resolve_name

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from shortener.accounts.sign_in import adapters
from shortener.core.library_internals import UnsupportedLibrary
from tests.support.server import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
DECLARED = {each.name: each.specifier for each in map(Requirement, PROJECT["dependencies"])}
UVICORN = "uvicorn.protocols.http.httptools_impl:HttpToolsProtocol"


@pytest.fixture(scope="module")
def nodes():
    files = [*ROOT.glob("shortener/**/*.py"), *ROOT.glob("urlcore/**/*.py")]
    return [node for file in files for node in ast.walk(ast.parse(file.read_bytes()))]


def pins(name):
    requirements = map(Requirement, (ROOT / name).read_text().splitlines())
    return {each.name: str(each.specifier).removeprefix("==") for each in requirements}


def test_every_imported_package_is_declared(nodes):
    modules = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    modules |= {
        node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level
    }
    packages = {module.partition(".")[0] for module in modules}
    # Only the browser program imports it, and it comes with the extra `browser`.
    packages.remove(Requirement(*PROJECT["optional-dependencies"]["browser"]).name)
    packages -= {"shortener", "urlcore", *sys.stdlib_module_names}
    providers = packages_distributions()
    undeclared = [
        package
        for package in packages
        if DECLARED.keys().isdisjoint(map(canonicalize_name, providers[package]))
    ]
    assert undeclared == []


def test_pinned_versions_are_within_the_declared_bounds_and_are_the_tested_ones():
    pinned = pins("requirements.txt")
    assert [name for name, bounds in DECLARED.items() if pinned[name] not in bounds] == []
    assert pinned.items() <= pins("requirements-dev.txt").items()


def test_every_library_whose_internals_we_use_has_an_upper_bound(nodes):
    checked = {
        canonicalize_name(node.args[0].value)
        for node in nodes
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "require_internals"
    }
    assert "aiohttp" in checked
    assert [name for name in [*checked, "django-allauth"] if "9999" in DECLARED[name]] == []


@pytest.mark.parametrize(
    ("file", "owner", "name"),
    [
        ("site/worker.py", UVICORN, "on_headers_complete"),
        ("site/worker.py", UVICORN, "send_400_response"),
        ("site/server.py", "gunicorn.arbiter:Arbiter", "manage_workers"),
        ("site/server.py", "gunicorn.workers.workertmp:WorkerTmp", "last_update"),
    ],
)
def test_server_does_not_load_without_a_part_that_it_overrides(monkeypatch, file, owner, name):
    for base in resolve_name(owner).__mro__:
        if name in vars(base):
            monkeypatch.delattr(base, name)
    with pytest.raises(UnsupportedLibrary, match=name):
        runpy.run_path(str(ROOT / "shortener" / file))


@pytest.mark.parametrize(
    "adapter", [adapters.AccountAdapter, adapters.ProviderAdapter, adapters.SecondFactorAdapter]
)
def test_allauth_still_has_every_method_that_our_adapters_override(adapter):
    ours = [name for name in vars(adapter) if not name.startswith("_")]
    assert [name for name in ours if not hasattr(adapter.__base__, name)] == []
