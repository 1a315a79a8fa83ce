import pytest


@pytest.mark.django_db
def test_reset_link_that_does_not_work_says_so_and_offers_a_new_one(client):
    page = client.get("/-/account/password/reset/key/1-used/", follow=True).text
    assert page.count("This link no longer works") == 2
    assert 'href="/-/account/password/reset/"' in page
    assert "Token" not in page
