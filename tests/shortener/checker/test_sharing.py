"""What a phone's share sheet sends, and several files at once."""

from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

LINK = "https://example.org/a"


@pytest.fixture
def share(client, db):
    action = client.get("/-/manifest.webmanifest").json()["share_target"]["action"]
    headers = {"Origin": "null", "Sec-Fetch-Site": "none"}
    return lambda **fields: client.post(action, fields, headers=headers)


def file(name, text):
    return SimpleUploadedFile(name, text.encode())


def written(page):
    return [link.written for link in page.context["checked"].links]


@pytest.mark.parametrize(
    "fields",
    [
        {"url": LINK},
        {"title": "A page", "text": LINK},
        {"title": LINK, "text": "", "url": ""},
        {"title": LINK, "text": LINK, "url": LINK},
    ],
)
def test_shared_link_is_explained(share, fields):
    assert share(**fields).context["assessment"].start.href == LINK


def test_every_shared_field_is_searched_for_links(share):
    page = share(title="Pay at a.org/x", text="or b.org/y", url=LINK, file=file("c.txt", "c.org"))
    assert written(page) == ["a.org/x", "b.org/y", LINK, "c.org"]


def test_sharing_nothing_shows_the_form(share):
    page = share(title="", text="")
    assert page.status_code == 200
    assert "Try an example" in page.text


def test_several_files_get_one_answer(share):
    page = share(
        file=[file("a.txt", "See a.org"), file("b.html", '<a href="https://b.org/">x</a>')]
    )
    assert written(page) == ["a.org", "https://b.org/"]


def test_too_many_files_are_refused_with_the_limit(share):
    page = share(file=[file("a.txt", "a") for _each in range(101)])
    assert page.status_code == 413
    assert "at most 100" in page.text


def test_command_takes_several_files(db, tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(f"See {name}.org")
    call_command("check-message", tmp_path / "a", tmp_path / "b", stdout=(out := StringIO()))
    assert "We checked 2 links" in out.getvalue()
