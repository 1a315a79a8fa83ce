import io
import json
from dataclasses import dataclass
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

SAMPLES = Path(__file__).parents[2] / "cases" / "imports"


@dataclass
class Run:
    status: int
    text: str


@pytest.fixture
def importlinks(db, tmp_path):
    """Run the command on a sample's path, or on text, bytes or JSON values of the test's own."""

    def run(source, *arguments):
        if isinstance(source, dict | list):
            source = json.dumps(source)
        if not isinstance(source, Path):
            path = tmp_path / "links.csv"
            path.write_bytes(source.encode() if isinstance(source, str) else source)
            source = path
        output = io.StringIO()
        try:
            call_command("importlinks", str(source), *arguments, stdout=output)
        except CommandError as error:
            return Run(error.returncode, f"{output.getvalue()}{error}")
        return Run(0, output.getvalue())

    return run


def exportlinks(format="jsonl"):
    output = io.StringIO(newline="")
    call_command("exportlinks", f"--format={format}", stdout=output)
    return output.getvalue()


def exported():
    """Everything about every link, by slug."""
    return {each["slug"]: each for each in map(json.loads, exportlinks().split("\n")[:-1])}
