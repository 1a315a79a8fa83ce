import pytest
from django.utils import timezone

from shortener.identity.actors import Actor
from shortener.identity.models import User
from shortener.links.models import Link, Trace
from shortener.my_links.models import Notice
from shortener.my_links.notices import mail_notices
from tests.support.members import new_member

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def mail_on(settings):
    settings.PLAINLINK_SENDS_MAIL = True


@pytest.fixture
def blocked(make_link, member):
    make_link(by=Actor(member), slug="x")
    Link.objects.update(blocked_at=timezone.now())


def test_owner_gets_one_mail_for_all_troubles_and_gets_it_once(
    blocked, make_link, member, mailoutbox
):
    by, now = Actor(member), timezone.now()
    make_link(by=by, slug="fine")
    make_link("https://exаmple.com/", by=by, slug="warned")
    Trace.objects.create(link=make_link(by=by), checked_at=now, hops=[], gone_since=now)
    mail_notices()
    mail_notices()
    (mail,) = mailoutbox
    assert (mail.to, mail.subject) == ([member.email], "[Plainlink] 3 of your links need attention")
    for text in ("/x+\nIt is blocked", "/warned+\nVisitors", "has gone", "example/-/links?"):
        assert text in mail.body
    assert "/fine" not in mail.body


def test_trouble_that_returns_is_told_again(blocked, mailoutbox):
    for blocked_at in (timezone.now(), None, timezone.now()):
        Link.objects.update(blocked_at=blocked_at)
        mail_notices()
    assert len(mailoutbox) == 2


def test_each_member_of_a_group_is_told_unless_they_declined(blocked, team, member, mailoutbox):
    team.user_set.add(new_member("second"), new_member("quiet", wants_notices=False))
    new_member("outsider")
    Link.objects.update(owner=None, group=team)
    mail_notices()
    assert sorted(mail.to[0] for mail in mailoutbox) == [member.email, "second@example.org"]


def test_new_owner_and_new_group_member_are_told_once_each(blocked, team, member, mailoutbox):
    mail_notices()
    Link.objects.update(owner=new_member("heir"))
    mail_notices()
    assert not Notice.objects.filter(user=member).exists()
    team.user_set.set([new_member("first")])
    Link.objects.update(owner=None, group=team)
    mail_notices()
    team.user_set.add(new_member("late"))
    mail_notices()
    mail_notices()
    assert [mail.to[0].split("@")[0] for mail in mailoutbox] == ["member", "heir", "first", "late"]


def test_member_turns_the_mail_off(signed_in):
    signed_in.post("/-/account/")
    assert not User.objects.get().wants_notices
