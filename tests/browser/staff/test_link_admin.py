import pytest


@pytest.mark.slow
def test_link_form_fits_the_window(live, page, admin_client, make_link, settings):
    server, link = live(), make_link()
    name = settings.SESSION_COOKIE_NAME
    session = {"name": name, "value": admin_client.cookies[name].value, "url": server.url}
    page.context.add_cookies([session])
    for path in ("add/", f"{link.pk}/change/"):
        page.goto(f"{server.url}/admin/shortener/link/{path}")
        for width in (360, 800, 1100):
            page.set_viewport_size({"width": width, "height": 800})
            for field in ("url", "title"):
                box = page.locator(f"#id_{field}").bounding_box()
                row = page.locator(f".form-row.field-{field}").bounding_box()
                assert box["x"] + box["width"] <= min(width, row["x"] + row["width"])
