"""Put a row in every table. This runs in the shell of release 0.1.0, and uses its module names.

Whatever must outlast the years ends in 2999. Prints the credentials that `questions.py` needs.
"""

import json
from datetime import UTC, datetime

from allauth.account.models import EmailAddress, EmailConfirmation
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialToken
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.models import Group, Permission
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.test import Client
from shortener.accounts.actors import OPERATOR, Actor
from shortener.accounts.manage_links import issue_manage_url
from shortener.preview.rechecks import record_trace

from shortener.accounts.tokens import issue_token
from shortener.api.yourls.signatures import issue_signature, revoke_signatures, signatures_of
from shortener.links.change import change_link, delete_link
from shortener.links.create import create_link
from shortener.models import Feed, ImportJob, Link, Notice, UploadChunk, User
from shortener.moderation import decisions, feeds, reports, rules, targets
from shortener.preview import fetcher

FAR = datetime(2999, 1, 1, tzinfo=UTC)
PASSWORD = "a password for tests only"

member, moderator, guarded, suspended = (
    User.objects.create_user(name, f"{name}@example.org", PASSWORD)
    for name in ("member", "moderator", "guarded", "suspended")
)
team = Group.objects.create(name="Team")
member.groups.add(team)
moderator.groups.add(Group.objects.get(name="Moderators"))
moderator.user_permissions.add(Permission.objects.get(codename="change_link"))
User.objects.filter(pk=moderator.pk).update(is_staff=True)

EmailConfirmation.create(EmailAddress.objects.create(user=member, email=member.email))
SocialToken.objects.create(
    app=SocialApp.objects.create(provider="openid_connect", provider_id="old", name="Provider"),
    account=SocialAccount.objects.create(user=suspended, provider="old", uid="1"),
    token="unused",
)
totp_secret = generate_totp_secret()
TOTP.activate(guarded, totp_secret)
recovery_code = RecoveryCodes.activate(guarded).get_unused_codes()[0]

browser = Client()
browser.force_login(moderator)
Session.objects.update(expire_date=FAR)

revoked_token, revoked_signature = issue_token(member, "revoked"), issue_signature(member)
member.api_tokens.all().delete()
revoke_signatures(signatures_of(member))


def make(slug, url="", by=member, **options):
    return create_link(url or f"https://example.org/{slug}", by=Actor(by), slug=slug, **options)


def only(link):
    return Link.objects.filter(pk=link.pk)


plain = make("plain", "https://example.org/é?a=%20b#c", title="Menü", tags=["print", "été"])
make("café", group=team, expires_at=FAR)
make("limited", max_visits=3)
make("used-up", max_visits=1)
make("preview-first", preview_first=True)
make("wrapped", "https://www.google.com/url?q=https://example.org/inner")
make("ruled-out", "https://blocked.example.net/")
make("held", "https://review.example.net/")
make("listed", "https://listed.example.com/")
make("of-suspended", by=suspended)
anonymous = make("anonymous", by=None)
only(make("expired")).update(expires_at=datetime(2020, 1, 1, tzinfo=UTC))
change_link(make("edited"), by=Actor(member), url="https://example.org/second")
delete_link(make("deleted"), by=Actor(member))

traced = make("traced")
hops = (
    fetcher.Hop(traced.url, 302, "start"),
    fetcher.Hop("https://example.com/end", 200, "redirect"),
)
record_trace(traced, fetcher.Trace(hops, fetcher.Outcome.ARRIVED, title="The end"))

blocked = make("blocked")
reports.report({blocked.pk}, "spam", "It was sent unasked.", by=Actor())
decisions.block(only(blocked), by=Actor(moderator), reason="Spam")
Notice.objects.create(link=blocked, user=member, trouble="blocked", due_at=None)
LogEntry.objects.log_actions(moderator.pk, only(blocked), CHANGE)

actions = {
    "blocked.example.net": "block",
    "allowed.blocked.example.net": "allow",
    "review.example.net": "review",
    "https://example.org/forbidden/": "block",
}
rules.add_rules([targets.rule_for(*pair) for pair in actions.items()], by=OPERATOR)

feeds.feed_folder().mkdir(exist_ok=True)
(source := feeds.feed_folder() / "list.txt").write_text("listed.example.com\n")
Feed.objects.create(name="List", source=str(source))
feeds.refresh_feeds()
Feed.objects.update(source="https://feed.example/list.txt", due_at=FAR)

(source := source.with_name("links.csv")).write_text(
    "slug,url,clicks,owner\nold/menu.pdf,https://example.org/imported,41,member\n"
)
call_command("importlinks", source)
job = ImportJob.objects.create(file_name="links.csv", state="running", leased_until=FAR)
UploadChunk.objects.create(job=job, content=source.read_bytes())

credentials = {
    "password": PASSWORD,
    "totp_secret": totp_secret,
    "recovery_code": recovery_code,
    "session": browser.cookies["sessionid"].value,
    "manage_url": issue_manage_url(anonymous),
    "tokens": {
        "revoked": revoked_token,
        **{user.username: issue_token(user, "test") for user in (member, moderator, suspended)},
    },
    "signatures": {"revoked": revoked_signature, "member": issue_signature(member)},
    "slugs": list(Link.objects.order_by("pk").values_list("slug", flat=True)),
}
decisions.suspend(suspended, by=OPERATOR)
print(json.dumps(credentials))
