"""A browser shows no answer before it has sent its file, and none if the connection breaks."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.drills.nginx import Nginx
from tests.drills.processes import system_program


@pytest.mark.parametrize("is_behind_nginx", [False, True], ids=["direct", "nginx"])
def test_file_over_the_limit_gets_a_page_that_leads_back(live, browser, tmp_path, is_behind_nginx):
    if is_behind_nginx and not system_program("nginx"):
        pytest.skip("nginx is not installed.")
    server = live(prefix="/go")
    with (tmp_path / "film.jpg").open("wb") as film:
        film.truncate(80 * 2**20)
    with ExitStack() as stack:
        url = server.url
        if is_behind_nginx:
            url = f"https://127.0.0.1:{stack.enter_context(Nginx([server.port])).port}/go"
        page = stack.enter_context(browser.new_context(ignore_https_errors=True)).new_page()
        page.goto(f"{url}/expand")
        for _ in range(2):
            page.get_by_label("picture of a QR code").set_input_files(film.name)
            page.get_by_role("button", name="Check", exact=True).click()
            expect(page.get_by_text("This file is too large. The limit is 25 MiB.")).to_be_visible()
            page.get_by_role("link", name="Back to the form").click()
        expect(page).to_have_url(f"{url}/expand")
