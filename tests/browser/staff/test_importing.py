import pytest
from django.contrib.auth import get_user_model
from playwright.sync_api import expect

from shortener.transfer.models import ImportJob
from tests.support.waiting import eventually

LINKS = b"slug,to,clicks,password\nmenu,example.org/menu,0,\nmap,example.org/map,3,\nhr,a.org,0,x\n"


@pytest.mark.slow
def test_a_dry_run_leads_to_an_import_that_can_be_undone(site, page):
    def finish(state):
        eventually(lambda: ImportJob.objects.get().state == state, 60)
        page.reload()

    server = site()
    get_user_model().objects.create_superuser("admin", password="a long phrase")
    page.goto(f"{server.url}/admin/shortener/importjob/add/")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill("a long phrase")
    page.get_by_role("button", name="Log in").click()
    file = {"name": "links.csv", "mimeType": "text/csv", "buffer": LINKS}
    page.get_by_label("File").set_input_files(file)
    page.get_by_label("Owner").fill("admin")
    page.get_by_role("button", name="Start the import").click()
    finish("incomplete")
    page.get_by_label("to", exact=True).select_option("Long address")
    page.get_by_role("button", name="Check the rows with these columns").click()
    finish("done")
    expect(page.get_by_text("do not arrive active: 1 pending.")).to_be_visible()

    page.get_by_role("button", name="Import now").click()
    finish("done")
    assert server.visit("menu+").status == 200

    page.get_by_role("link", name="Undo this import").click()
    expect(page.get_by_text("Links to remove: 3. Links to keep: 0.")).to_be_visible()
    page.get_by_role("button", name="Undo the import").click()
    finish("undone")
    expect(page.get_by_text("Links removed: 3. Links kept: 0.")).to_be_visible()
    assert (server.visit("menu+").status, server.visit("map").status) == (404, 404)
