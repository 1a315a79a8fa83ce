"""One attempt to hand a message over, signed as the Standard Webhooks specification says."""

import hmac
import time
from base64 import b64encode
from dataclasses import dataclass
from http import HTTPStatus

from django.utils import translation

import urlcore
from shortener.fetcher.posting import PostFailed, post
from shortener.tracing.following import query_and_disconnect
from shortener.webhooks.bodies import body_of
from shortener.webhooks.models import WebhookMessage
from shortener.webhooks.receivers import cipher, reach_of

TIMEOUT_SECONDS = 15


@dataclass(frozen=True)
class Failure:
    # A sentence for the administrator. It quotes neither the address nor the response.
    problem: str
    # The receiver wants no more messages.
    is_final: bool = False


async def send(message: WebhookMessage) -> Failure | None:
    webhook = message.webhook
    address, key = cipher().decrypt(webhook.sealed_url), cipher().decrypt(webhook.sealed_key)
    if address is None or key is None:
        return Failure("It was added under another secret key. Remove it and add it again.")
    body = await query_and_disconnect(body_of, message)
    url, headers = urlcore.parse(address.decode()), _headers(message.public_id, body, key)
    try:
        with translation.override("en"):
            status = await post(url, reach_of(webhook), body, headers, seconds=TIMEOUT_SECONDS)
    except PostFailed as error:
        if error.reason == "address-not-allowed" and not webhook.intranet:
            return Failure("Its name leads to a private network, and “intranet” is not set.")
        return Failure(str(error))
    if 200 <= status < 300:
        return None
    note = ", a redirect, which we do not follow" if 300 <= status < 400 else ""
    return Failure(f"The receiver answered {status}{note}.", is_final=status == HTTPStatus.GONE)


def _headers(message_id: str, body: bytes, key: bytes) -> dict[str, str]:
    now = str(int(time.time()))
    signature = hmac.digest(key, f"{message_id}.{now}.".encode() + body, "sha256")
    return {
        "Content-Type": "application/json",
        "User-Agent": "Plainlink (webhook)",
        "webhook-id": message_id,
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }
