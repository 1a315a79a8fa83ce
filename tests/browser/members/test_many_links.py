"""From a spreadsheet to printed codes."""

import zipfile

import pytest
from playwright.sync_api import expect

from shortener.links.models import Link
from tests.browser.test_journeys import click, sign_in
from tests.support.members import new_member


@pytest.mark.slow
def test_member_uploads_a_sheet_and_downloads_its_codes(site, page):
    server = site()
    new_member("maria")
    page.goto(f"{server.url}/-/links")
    sign_in(page, "maria")
    click(page, "Shorten many links from a spreadsheet or list", "link")
    # The notes take the file past the limit for other pages' requests.
    rows = "".join(f"example.org/{n},hall,{'x' * 30_000}\n" for n in range(40))
    sheet = f"url,utm_source,note\n{rows}".encode()
    page.get_by_label("Spreadsheet").set_input_files(
        {"name": "posters.csv", "mimeType": "text/csv", "buffer": sheet}
    )
    click(page, "Check the rows")
    click(page, "Create 40 links")
    expect(page.get_by_text("40 links were created.")).to_be_visible()
    with page.expect_download() as returned:
        click(page, "Download the sheet", "link")
    assert returned.value.suggested_filename == "posters-links.csv"
    assert Link.objects.first().slug in returned.value.path().read_text()

    page.goto(f"{server.url}/-/links")
    page.get_by_label("The whole list (40)").check()
    click(page, "QR codes")
    with page.expect_download() as codes:
        click(page, "Download")
    assert len(zipfile.ZipFile(codes.value.path()).namelist()) == 41

    page.goto(f"{server.url}/-/links?q=example.org/3")
    page.get_by_label("The whole list (11)").check()
    click(page, "Add a tag")
    page.get_by_label("Tag", exact=True).fill("hall")
    click(page, "Add the tag")
    expect(page.get_by_text("11 links were changed.")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("heading", name="Add a tag")).to_be_visible()
