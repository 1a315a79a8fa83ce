"""The files that need systemd or a container engine, as their own validators judge them."""

import shutil
import subprocess
import sys

import pytest

from tests.support.server import ROOT


def complaints(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    return (done.stdout + done.stderr) or done.returncode


def test_systemd_accepts_the_units(program, tmp_path):
    units = []
    for unit in (ROOT / "deploy/systemd").glob("plainlink*.[st]*"):
        units.append(tmp_path / unit.name)
        # It insists that the program exists.
        units[-1].write_text(
            unit.read_text().replace("/opt/plainlink/bin/plainlink", sys.executable)
        )
    assert len(units) == 4
    assert not complaints(program("systemd-analyze"), "verify", "--recursive-errors=no", *units)


@pytest.mark.parametrize("unit", ["plainlink.service", "plainlink-backup.service"])
def test_systemd_rates_the_exposure_at_most_two_of_ten(program, unit):
    command = [program("systemd-analyze"), "security", "--offline=yes", "--threshold=20"]
    subprocess.run([*command, ROOT / "deploy/systemd" / unit], check=True)


def test_systemd_rates_the_browser_at_most_three_of_ten(program):
    """Chromium's own sandbox needs namespaces and system calls that the other units forbid."""
    command = [program("systemd-analyze"), "security", "--offline=yes", "--threshold=30"]
    subprocess.run([*command, ROOT / "deploy/systemd/plainlink-browser.service"], check=True)


def test_hadolint_accepts_the_dockerfile(program):
    assert not complaints(program("hadolint"), ROOT / "deploy/container/Dockerfile")


def test_compose_accepts_its_file_only_with_a_password(program, tmp_path):
    folder = tmp_path / "deploy/container"
    shutil.copytree(ROOT / "deploy/container", folder)
    command = [program("docker-compose"), "config", "--quiet"]
    (folder / ".env").write_text("")
    assert "POSTGRES_PASSWORD" in complaints(*command, cwd=folder)
    (folder / ".env").write_text("POSTGRES_PASSWORD=example\n")
    assert not complaints(*command, cwd=folder)
