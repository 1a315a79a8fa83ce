from shortener.accounts.deletion import delete_account
from shortener.identity.actors import OPERATOR
from shortener.links.access.handover import hand_over
from shortener.moderation import decisions
from tests.shortener.moderation.steps import only
from tests.support.members import new_member

TRAIL = "/admin/shortener/auditentry/"


def test_trail_names_an_account_for_as_long_as_it_exists(moderator, make_link):
    user, link = new_member("mallory"), make_link()
    number = user.pk
    hand_over(only(link), user, by=OPERATOR)
    entry = decisions.suspend(user, by=OPERATOR, block_links=True)
    pages = [TRAIL, f"{TRAIL}{entry.pk}/change/", f"/admin/shortener/link/{link.pk}/change/"]
    assert "Undid “suspend mallory" in moderator.post(f"/admin/undo/{entry.pk}/", follow=True).text
    for page in pages:
        assert f"mallory (account {number})" in moderator.get(page).text
    assert f"to mallory (member {number})" in moderator.get(TRAIL).text
    assert moderator.get(TRAIL, {"q": "Mallory"}).context["cl"].result_count == 3

    delete_account(user, by=OPERATOR)
    new_member("newcomer", id=number)
    for page in pages:
        text = moderator.get(page).text
        assert f"a deleted account (account {number})" in text
        assert "mallory" not in text
