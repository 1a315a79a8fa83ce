"""Put a row in every table. This runs in the shell of release 0.2.0, and uses its module names.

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
from django.core.mail import send_mail
from django.core.management import call_command
from django.test import Client
from shortener.links.owners.manage_links import issue_manage_url
from shortener.links.rejudging import rejudge_links
from shortener.preview.rechecks import record_trace

import urlcore
from shortener import fetcher, models
from shortener.accounts.tokens import issue_token
from shortener.api.yourls.signatures import issue_signature, revoke_signatures, signatures_of
from shortener.identity.actors import OPERATOR, Actor
from shortener.links.change import change_link, delete_link
from shortener.links.create import create_link
from shortener.mail.outbox import Outbox
from shortener.models import Feed, ImportJob, Link, Notice, UploadChunk, User
from shortener.moderation import decisions, feeds, reports, rules, targets
from shortener.webhooks import queueing, receivers

FAR = datetime(2999, 1, 1, tzinfo=UTC)
PASSWORD = "a password for tests only"

member, moderator, guarded, suspended = (
    User.objects.create_user(name, f"{name}@example.org", PASSWORD)
    for name in ("member", "moderator", "guarded", "suspended")
)
# This release let two accounts have one address.
User.objects.create_user("namesake", "Member@example.org", PASSWORD)
team = Group.objects.create(name="Team")
member.groups.add(team)
moderator.groups.add(Group.objects.get(name="Moderators"))
moderator.user_permissions.add(Permission.objects.get(codename="change_link"))
User.objects.filter(pk=moderator.pk).update(is_staff=True)
models.DirectoryGroup.objects.create(group=team, claim_values=["team"])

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


def trace(link, end):
    hops = (fetcher.Hop(link.url, 302, "start"), fetcher.Hop(end, 200, "redirect"))
    record_trace(link, fetcher.Trace(hops, fetcher.Outcome.ARRIVED, title="The end"))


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
make("locked", password=PASSWORD)
make("scheduled", starts_at=FAR)
make("ending", expires_at=FAR, ended_message="The offer has ended.")
create_link(by=Actor(member), slug="reserved", reserved=True)
call_command("domain", "add", "https://go.example", "--group=Team")
make("elsewhere", domain="go.example")
models.UploadedRow.objects.create(link=plain, key="0" * 32)

trace(traced := make("traced"), "https://example.com/end")
models.BrowserVisit.objects.update_or_create(link=traced, defaults={"due_at": FAR})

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

# This release only flagged what it newly found in a link from 0.1.0, and kept redirecting.
ends = {"to-blocked": "https://blocked.example.net/", "to-look-alike": "https://pаypal.com/"}
for slug, end in ends.items():
    only(make(slug)).update(trace_rules=0)
    trace(Link.objects.get(slug=slug), urlcore.parse(end).href)
assert Link.objects.filter(flagged_at__isnull=False).count() == len(ends)
make("imitation", "https://paypal-login.com/")
rejudge_links()

feeds.feed_folder().mkdir(exist_ok=True)
(source := feeds.feed_folder() / "list.txt").write_text("listed.example.com\n")
Feed.objects.create(name="List", source=str(source))
feeds.refresh_feeds()
Feed.objects.update(source="https://feed.example/list.txt", due_at=FAR)
models.FeedPiece.objects.create(upload="1" * 32, content=source.read_bytes())
models.FeedDraft.objects.create(
    name="Draft", source="list.txt", upload="1" * 32, action="block", refresh_minutes=60, due_at=FAR
)

(source := source.with_name("links.csv")).write_text(
    "slug,url,clicks,owner\nold/menu.pdf,https://example.org/imported,41,member\n"
)
call_command("importlinks", source)
job = ImportJob.objects.create(file_name="links.csv", state="running", leased_until=FAR)
UploadChunk.objects.create(job=job, content=source.read_bytes())

# Neither this mail nor this webhook is ever due.
send_mail("A subject", "A mail that waits.", None, [member.email], connection=Outbox())
models.QueuedMail.objects.update(due_at=FAR, queued_at=FAR)
webhook, webhook_url = models.Webhook(active=False), "https://hooks.example/secret-path"
webhook_secret = receivers.add_webhook(webhook, receivers.clean_url(webhook_url), by=OPERATOR)
queueing.trial_message(webhook).save()
models.WebhookMessage.objects.update(due_at=FAR, queued_at=FAR)

credentials = {
    "password": PASSWORD,
    "totp_secret": totp_secret,
    "recovery_code": recovery_code,
    "session": browser.cookies["sessionid"].value,
    "manage_url": issue_manage_url(anonymous),
    "tokens": {
        "revoked": revoked_token,
        "read only": issue_token(member, "read only", scope="read", group=team),
        **{user.username: issue_token(user, "test") for user in (member, moderator, suspended)},
    },
    "signatures": {"revoked": revoked_signature, "member": issue_signature(member)},
    "webhook": {"url": webhook_url, "secret": webhook_secret},
    "slugs": list(Link.objects.filter(domain="").order_by("pk").values_list("slug", flat=True)),
}
decisions.suspend(suspended, by=OPERATOR)
print(json.dumps(credentials))
