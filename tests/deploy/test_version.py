import re
import subprocess
import sys

import pytest

from shortener import __version__
from tests.support.server import ROOT, Server


@pytest.mark.parametrize("arguments", [["--version"], ["version"]])
def test_command_prints_our_version_and_makes_no_data_folder(arguments, tmp_path):
    environment = Server(tmp_path / "data").environment
    printed = subprocess.check_output(
        [sys.executable, ROOT / "manage.py", *arguments], env=environment
    )
    assert (printed.decode(), list(tmp_path.iterdir())) == (f"{__version__}\n", [])


def test_admin_shows_the_version_to_staff_alone(client, admin_user):
    assert __version__ not in client.get("/admin/login/").text
    client.force_login(admin_user)
    for path in "/admin/", "/admin/shortener/link/":
        assert f"Plainlink {__version__}" in client.get(path).text


def test_changelog_begins_with_this_version():
    versions = re.findall(r"(?m)^## (\S+)", (ROOT / "CHANGELOG.md").read_text("utf-8"))
    assert versions[0] == __version__
