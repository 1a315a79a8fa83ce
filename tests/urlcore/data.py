"""Our own cases, and the public conformance data that stays outside the project."""

import json
from pathlib import Path

import pytest

from urlcore import analyze

ROOT = Path(__file__).parents[2]


def cases(name):
    return json.loads((ROOT / "tests" / "cases" / f"{name}.json").read_text("utf-8"))


def conformance(name):
    path = ROOT.parent / "shared" / "conformance" / name
    if not path.exists():
        pytest.skip(f"the public test data is not at ../shared/conformance/{name}")
    return path.read_text("utf-8")


def codes(text, **options):
    return {finding.code for finding in analyze(text, **options).findings}


def alarms(text):
    return {finding.code for finding in analyze(text).findings if finding.level != "note"}
