import pytest
from django.contrib.auth.models import Group
from django.urls import reverse
from django.utils import timezone

from shortener.accounts.deletion import delete_account
from shortener.core.refusals import Refusal
from shortener.identity.actors import OPERATOR, Actor
from shortener.identity.models import User
from shortener.links.models import AuditEntry
from shortener.moderation import decisions
from tests.shortener.moderation.steps import add_rule, only, report, status


def test_help_desk_sees_where_a_blocked_link_went_and_can_do_nothing(staff_client, make_link):
    desk, link = staff_client("Help desk"), make_link("https://example.org/went-here")
    report(link, details="Call me on 555")
    entry = add_rule("example.org")
    assert "Search" in desk.get("/admin/").text
    page = desk.get(f"/admin/shortener/link/{link.pk}/change/").text
    assert "https://example.org/went-here" in page
    assert "block example.org" in page
    assert "555" not in page
    fields = {"do": f"block {link.pk}", "seen_at": timezone.now().isoformat()}
    for path in (
        *("decide", "hold", "switch", "block-sites", f"undo/{entry.pk}", "suspensions"),
        *("shortener/rule/add", "shortener/feed/add", f"shortener/link/{link.pk}/change"),
    ):
        assert desk.post(f"/admin/{path}/", fields).status_code == 403
    desk.post(
        "/admin/shortener/link/", {"action": "block", "_selected_action": link.pk, "reason": ""}
    )
    assert AuditEntry.objects.count() == 1


def test_moderators_moderate_but_edit_neither_links_nor_accounts(moderator, make_link):
    link = make_link()
    report(link)
    entry = add_rule("example.org")
    for path in (
        *("link/", "rule/", "feed/", "report/", "auditentry/", "feed/add/", ""),
        *(f"link/{link.pk}/change/", f"auditentry/{entry.pk}/change/", "link/?changed_by=x"),
    ):
        assert moderator.get(f"/admin/shortener/{path}").status_code == 200
    for query in (f"changed_by={entry.pk}", f"in_report={link.reports.get().pk}"):
        make_link("example.net")
        assert [*moderator.get(f"/admin/shortener/link/?{query}").context["cl"].result_list] == [
            link
        ]
    for path in ("shortener/user/", "auth/group/", f"shortener/link/{link.pk}/change/"):
        assert moderator.post(f"/admin/{path}").status_code == 403


def test_not_even_an_administrator_can_edit_the_audit_trail(admin_client, make_link):
    entry = decisions.block(only(make_link()), by=OPERATOR)
    for path in ("add", f"{entry.pk}/change", f"{entry.pk}/delete"):
        answer = admin_client.post(f"/admin/shortener/auditentry/{path}/", {"post": "yes"})
        assert answer.status_code == 403


def test_suspended_account_creates_nothing_until_it_is_reinstated(moderator, member, make_link):
    own, blocked_before = make_link(by=Actor(member)), make_link(by=Actor(member))
    other = make_link()
    decisions.block(only(blocked_before), by=OPERATOR)
    moderator.post("/admin/suspensions/", {"account": "member", "block_links": "on"})
    member.refresh_from_db()
    with pytest.raises(Refusal, match="suspended"):
        make_link(by=Actor(member))
    assert (status(own), status(other)) == ("blocked", "active")
    assert "Reinstate" in moderator.get("/admin/suspensions/").text
    moderator.post(f"/admin/suspensions/{member.pk}/end/")
    member.refresh_from_db()
    assert make_link(by=Actor(member)).status == status(own) == "active"
    assert status(blocked_before) == "blocked"


def test_moderator_cannot_suspend_staff(moderator, admin_user):
    answer = moderator.post("/admin/suspensions/", {"account": admin_user.username})
    assert "Only an administrator" in answer.text
    admin_user.refresh_from_db()
    assert admin_user.suspended_at is None


def test_sign_in_page_leads_to_the_other_ways_of_signing_in(client, db):
    assert f"{reverse('account_login')}?next=/admin/" in client.get("/admin/login/").text


def test_suspended_moderator_has_no_powers(moderator):
    user = User.objects.get(username="Moderators")
    entry = decisions.suspend(user, by=OPERATOR)
    for path in ("", "shortener/link/", f"suspensions/{user.pk}/end/", f"undo/{entry.pk}/"):
        assert moderator.post(f"/admin/{path}").url.startswith("/admin/login/")
    user.refresh_from_db()
    assert user.suspended_at
    assert not Actor(user).is_moderator


def test_only_an_administrator_ends_the_suspension_of_staff(moderator, admin_client):
    staff = User.objects.create_user("colleague", is_staff=True)
    entry = decisions.suspend(staff, by=OPERATOR)
    suspended = User.objects.exclude(suspended_at=None)
    for path in (f"suspensions/{staff.pk}/end", f"undo/{entry.pk}"):
        assert "Only an administrator" in moderator.post(f"/admin/{path}/", follow=True).text
    assert suspended.exists()
    admin_client.post(f"/admin/suspensions/{staff.pk}/end/")
    assert not suspended.exists()


def test_administrator_cannot_lock_themselves_out(admin_client, admin_user):
    answer = admin_client.post("/admin/suspensions/", {"account": admin_user.username})
    assert "cannot suspend or reinstate yourself" in answer.text


def test_suspension_blocks_what_the_member_made_for_a_group(moderator, member, make_link):
    team, colleague = Group.objects.create(name="Team"), User.objects.create_user("colleague")
    made, others = (make_link(by=Actor(user), group=team) for user in (member, colleague))
    only(given := make_link(by=Actor(member))).update(owner=colleague)
    assert "?account=member" in moderator.get(f"/admin/shortener/link/{made.pk}/change/").text
    decisions.suspend(member, by=OPERATOR, block_links=True)
    assert [*map(status, (made, others, given))] == ["blocked", "active", "active"]
    delete_account(member, by=OPERATOR)
    assert only(made).get().creator_id is None
