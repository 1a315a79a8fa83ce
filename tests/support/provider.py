"""An OpenID Connect provider on a loopback `WebServer`: the code flow with PKCE, for one client."""

import base64
import hashlib
import json
import secrets
import time
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt

from tests.support.webserver import Reply

CLIENT_ID = "plainlink"
CLIENT_SECRET = "the client's secret, long enough to sign with"


class Provider:
    """Signs in whoever `claims` describes, without asking."""

    def __init__(self, web):
        self.issuer = web.url("/realm")
        self.claims = {"sub": "41", "preferred_username": "newcomer", "email": "new@example.org"}
        self.audience = CLIENT_ID
        self.codes = {}
        self.access_token = secrets.token_hex()
        configuration = {
            "issuer": self.issuer,
            "authorization_endpoint": web.route("/realm/authorize", self.authorize),
            "token_endpoint": web.route("/realm/token", self.token),
            "userinfo_endpoint": web.route("/realm/userinfo", self.userinfo),
            "jwks_uri": web.route("/realm/keys", as_json({"keys": []})),
        }
        web.route("/realm/.well-known/openid-configuration", as_json(configuration))
        self.variables = {
            "PLAINLINK_OIDC_ISSUER": self.issuer,
            "PLAINLINK_OIDC_CLIENT_ID": CLIENT_ID,
            "PLAINLINK_OIDC_CLIENT_SECRET": CLIENT_SECRET,
            "PLAINLINK_OIDC_NAME": "Campus",
        }

    def authorize(self, request):
        asked = dict(parse_qsl(urlsplit(request.target).query))
        if asked["client_id"] != CLIENT_ID or "openid" not in asked["scope"].split():
            return Reply(400)
        code = secrets.token_hex()
        self.codes[code] = asked
        answer = urlencode({"code": code, "state": asked["state"]})
        return Reply(302, {"Location": f"{asked['redirect_uri']}?{answer}"})

    def token(self, request):
        sent = dict(parse_qsl(request.body.decode()))
        asked = self.codes.pop(sent["code"], {})
        proof = base64.urlsafe_b64encode(hashlib.sha256(sent["code_verifier"].encode()).digest())
        if (sent["client_secret"], sent["redirect_uri"], proof.decode().rstrip("=")) != (
            CLIENT_SECRET,
            asked.get("redirect_uri"),
            asked.get("code_challenge"),
        ):
            return as_json({"error": "invalid_grant"}, 400)
        claims = {"iss": self.issuer, "aud": self.audience, "exp": int(time.time()) + 60}
        id_token = jwt.encode(claims | self.claims, CLIENT_SECRET, "HS256")
        return as_json({"access_token": self.access_token, "id_token": id_token})

    def userinfo(self, request):
        known = request.headers["Authorization"] == f"Bearer {self.access_token}"
        return as_json(self.claims) if known else Reply(401)


def as_json(document, status=200):
    return Reply(status, {"Content-Type": "application/json"}, json.dumps(document))
