"""Adding and removing webhooks, for the admin and the command."""

import secrets
from base64 import b64encode

from django.db import transaction
from django.db.models import Count, Q

import urlcore
from shortener.core.encryption import Cipher
from shortener.core.refusals import invalid_field
from shortener.database.locks import Lock, hold
from shortener.fetcher import Reach
from shortener.identity.actors import Actor
from shortener.links import audit
from shortener.webhooks.models import Webhook
from urlcore import Url

MAX_WEBHOOKS = 20
MAX_URL_LENGTH = 2000
# Link-local addresses are left out, because clouds serve a machine's credentials there.
_INTRANET = Reach.parse(
    "10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, 100.64.0.0/10, 127.0.0.0/8, fc00::/7, ::1"
)


def cipher() -> Cipher:
    return Cipher("webhook-encryption")


def reach_of(webhook: Webhook) -> Reach:
    """Where this webhook may connect. PLAINLINK_FETCH is about users' addresses, and has no say."""
    networks = _INTRANET.networks if webhook.intranet else ()
    return Reach(public=True, networks=networks, any_port=True)


def clean_url(text: str) -> Url:
    if len(text) > MAX_URL_LENGTH:
        raise invalid_field("url", f"The address can have {MAX_URL_LENGTH:,} characters.")
    try:
        url = urlcore.parse(text)
    except urlcore.InvalidUrl:
        url = None
    if url is None or url.scheme not in ("http", "https"):
        raise invalid_field("url", "Give a whole address that starts with https:// or http://.")
    if url.username or url.password:
        message = "A user name or password in the address would not be sent. Remove it."
        raise invalid_field("url", message)
    if url.ip and not reach_of(Webhook(intranet=True)).allows(url.ip, 443):
        raise invalid_field("url", f"{url.host} is neither a public nor an intranet address.")
    webhooks = Webhook.objects.all()
    for other in webhooks:
        if cipher().decrypt(other.sealed_url) == url.href.encode():
            raise invalid_field("url", f"Webhook {other.pk} has this address already.")
    if len(webhooks) >= MAX_WEBHOOKS:
        raise invalid_field("url", f"There can be {MAX_WEBHOOKS} webhooks. Remove one first.")
    return url


@transaction.atomic
def add_webhook(webhook: Webhook, url: Url, *, by: Actor) -> str:
    """Store the webhook with an address from `clean_url`, and return its signing secret."""
    key = secrets.token_bytes(32)
    webhook.origin = f"{url.scheme}://{url.host}" + (f":{url.port}" if url.port else "")
    webhook.sealed_url = cipher().encrypt(url.href.encode())
    webhook.sealed_key = cipher().encrypt(key)
    webhook.intranet |= url.is_private
    webhook.save()
    audit.record(by, "add-webhook", subject=f"webhook {webhook.pk}")
    return f"whsec_{b64encode(key).decode()}"


@transaction.atomic
def remove_webhook(webhook: Webhook, *, by: Actor) -> None:
    hold(Lock.WEBHOOKS)
    audit.record(by, "remove-webhook", subject=f"webhook {webhook.pk}")
    webhook.delete()


def message_counts(webhook: Webhook) -> dict[str, int]:
    return webhook.messages.aggregate(
        waiting=Count("due_at"), given_up=Count("pk", filter=Q(due_at=None))
    )
