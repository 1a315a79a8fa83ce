import json
from urllib.parse import urljoin

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

GIVE_FILE = """([kind, name, text]) => {
  const data = new DataTransfer();
  data.items.add(new File([text], name));
  const options = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
  const Event = kind === "drop" ? DragEvent : ClipboardEvent;
  document.querySelector("h1").dispatchEvent(new Event(kind, options));
}"""


def test_browser_accepts_the_manifest_and_its_icons(site, page):
    server = site(PLAINLINK_NAME="Campus & Links")
    page.goto(f"{server.url}/")
    found = page.context.new_cdp_session(page).send("Page.getAppManifest")
    assert found["errors"] == []
    manifest = json.loads(found["data"])
    assert manifest["name"] == "Campus & Links"
    assert urljoin(found["url"], manifest["scope"]) == f"{server.url}/"
    assert urljoin(found["url"], manifest["share_target"]["action"]) == f"{server.url}/expand"
    measure = """async (src) => {
      const icon = Object.assign(new Image(), { src });
      await icon.decode();
      return `${icon.width}x${icon.height}`;
    }"""
    for icon in manifest["icons"]:
        assert page.evaluate(measure, icon["src"]) == icon["sizes"]


def test_files_are_dropped_and_pasted_and_all_their_links_followed(site, page, web):
    server = site(PLAINLINK_FETCH="127.0.0.1/32")
    first, reset = web.redirect("/a", web.page("/b", "")), web.url("/reset?token=9f8e7d6c")
    page.set_viewport_size({"width": 320, "height": 700})
    page.goto(f"{server.url}/expand")
    page.evaluate(GIVE_FILE, ["drop", "a.txt", f"See {first}"])
    page.evaluate(GIVE_FILE, ["paste", "b.txt", f"See {reset}"])
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("We checked 2 links")
    page.get_by_role("button", name="Follow all links").click()
    expect(page.locator("#follow-all")).to_contain_text("Links followed: 1.")
    expect(page.locator("#left-out")).to_contain_text("/reset")
    assert web.targets == ["/a", "/b"]
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert Axe().run(page).response["violations"] == []
