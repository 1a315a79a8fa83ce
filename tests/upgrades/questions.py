"""What visitors, members and programs ask of a site. Every release is asked the same."""

import base64
import hashlib
import json
import re
import time
from http.cookies import SimpleCookie
from urllib.parse import quote, urlencode, urlsplit

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP

NEW_LINKS = [
    {"url": "https://sub.blocked.example.net/"},
    {"url": "https://allowed.blocked.example.net/"},
    {"url": "https://review.example.net/new"},
    {"url": "https://example.org/forbidden/page"},
    {"url": "https://listed.example.com/new"},
    {"url": "https://example.org/", "slug": "Deleted"},
    {"url": "https://example.org/", "slug": "pIain"},
    {"url": "https://example.org/", "slug": "new"},
]


class Browser:
    def __init__(self, server, **cookies):
        self.server = server
        self.cookies = {"csrftoken": "a" * 32, **cookies}

    def open(self, path, **form):
        headers = {"Cookie": "; ".join(map("=".join, self.cookies.items()))}
        if form:
            headers["Content-Type"] = "application/x-www-form-urlencoded"
            headers["X-CSRFToken"] = self.cookies["csrftoken"]
        answer = self.server.request(path, body=urlencode(form) or None, headers=headers)
        for line in answer.headers.get_all("Set-Cookie", []):
            self.cookies |= {name: cookie.value for name, cookie in SimpleCookie(line).items()}
        return answer


def exported_links(server):
    lines = server.manage("exportlinks", "--format=jsonl").stdout.splitlines()
    return {row["slug"]: row for row in map(json.loads, lines)}


def ask(server, credentials):
    """The order matters: the later questions add clicks and links."""
    return {
        "export": exported_links(server),
        "links": read_links(server, credentials),
        "sessions": use_session(server, credentials),
        "tokens": use_tokens(server, credentials),
        "signatures": use_signatures(server, credentials),
        "manage links": use_manage_link(server, credentials),
        "accounts": sign_in(server, credentials),
        "visits": {slug: outcome(server.visit(slug)) for slug in ["PLAIN", *credentials["slugs"]]},
        "visit limit": [server.visit("limited").status for _n in range(2)],
        "other domain": outcome(server.visit("elsewhere", headers={"Host": "go.example"})),
        "link passwords": [
            outcome(Browser(server).open("/-/go/locked", password=password))
            for password in ("wrong", credentials["password"])
        ],
        "previews": {"traced": "example.com" in server.request("/traced+").text},
        "rules": {
            json.dumps(body): create(server, credentials["tokens"]["member"], body)
            for body in NEW_LINKS
        },
    }


def outcome(answer):
    return [answer.status, answer.headers["Location"]]


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def read_links(server, credentials):
    headers, links = bearer(credentials["tokens"]["moderator"]), {}
    for slug in credentials["slugs"]:
        links[slug] = server.request(f"/api/v1/links/{quote(slug)}", headers=headers).json()
        # A later release may find more in an address.
        del links[slug]["findings"]
    return links


def create(server, token, body):
    link = server.request("/api/v1/links", body=body, headers=bearer(token)).json()
    return link.get("code") or link["status"]


def use_session(server, credentials):
    browser = Browser(server, sessionid=credentials["session"])
    paths = ["/-/links", "/admin/shortener/rule/", "/admin/shortener/user/"]
    return {path: browser.open(path).status for path in paths}


def use_tokens(server, credentials):
    answers = {}
    for name, token in credentials["tokens"].items():
        answer = server.request("/api/v1/links", headers=bearer(token))
        answers[name] = [answer.status, [link["slug"] for link in answer.json().get("items", [])]]
    answers["suspended creates"] = create(server, credentials["tokens"]["suspended"], NEW_LINKS[-1])
    return answers


def use_signatures(server, credentials):
    answers, now = {}, str(int(time.time()))
    for name, secret in credentials["signatures"].items():
        timed = {"timestamp": now, "signature": hashlib.sha256((now + secret).encode()).hexdigest()}
        for form, proof in {"plain": {"signature": secret}, "timed": timed}.items():
            query = urlencode({"action": "db-stats", "format": "json", **proof})
            answers[f"{name}, {form}"] = server.request(f"/yourls-api.php?{query}").json()
    return answers


def use_manage_link(server, credentials):
    path = urlsplit(credentials["manage_url"]).path
    page = server.request(path)
    return {
        "right": [page.status, bool(re.search(r"short\.example/anonymous", page.text))],
        "wrong": server.request(f"{path}x").status,
    }


def sign_in(server, credentials):
    def attempt(name, password=credentials["password"], code=None):
        browser = Browser(server)
        steps = [browser.open("/-/account/login/", login=name, password=password)]
        if code:
            steps.append(browser.open(steps[0].headers["Location"], code=code))
        return [outcome(step) for step in [*steps, browser.open("/-/links")]]

    totp = TOTP(base64.b32decode(credentials["totp_secret"]), 6, SHA1(), 30)
    return {
        "password": attempt("member"),
        "wrong password": attempt("member", "wrong"),
        "no second factor": attempt("guarded"),
        "one-time code": attempt("guarded", code=totp.generate(time.time()).decode()),
        "recovery code": attempt("guarded", code=credentials["recovery_code"]),
    }
