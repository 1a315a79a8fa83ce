"""Fuzz our parsers with atheris: python -m tests.fuzz TARGET [libFuzzer options]"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import atheris
import django

from tests.fuzz.targets import NAMES, target


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=NAMES)
    parser.add_argument("--seconds", type=int, default=180)
    parser.add_argument(
        "--folder",
        type=Path,
        default=Path(tempfile.gettempdir(), "plainlink-fuzz"),
        help="Keeps the corpus between runs, and each failing input.",
    )
    options, passed_on = parser.parse_known_args()

    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    with atheris.instrument_imports(include=["urlcore", "shortener"]):
        django.setup()
        module = target(options.target)

    corpus = options.folder / options.target
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(module.SEEDS):
        (corpus / f"seed-{number}").write_bytes(seed)
    limits = [f"-max_total_time={options.seconds}", "-max_len=2048", "-timeout=20"]
    arguments = [sys.argv[0], str(corpus), f"-artifact_prefix={corpus}-", *limits, *passed_on]
    atheris.Setup(arguments, module.check)
    atheris.Fuzz()


main()
