from shortener.links.models import Link


def test_creator_keeps_the_manage_link_and_a_stale_form_loses_nothing(site, page, browser):
    server = site()
    page.goto(f"{server.url}/")
    page.fill("#id_url", "example.org/menu")
    page.context.clear_cookies()
    page.get_by_role("button", name="Shorten").click()
    page.get_by_role("button", name="Send it again").dblclick()
    manage_url = page.inner_text("#manage-url")
    link = Link.objects.get()

    page.click("#preview-url")
    page.go_back()
    page.reload()
    assert page.inner_text("#manage-url") == manage_url
    sent_with_a_visit = page.context.cookies(f"{server.url}/{link.slug}")
    assert "plainlink_manage" not in [cookie["name"] for cookie in sent_with_a_visit]

    with browser.new_context() as stranger:
        theirs = stranger.new_page()
        theirs.goto(page.url)
        assert "/-/manage/" not in theirs.content()
