"""An organisation's web server, which hands one path to Plainlink and serves the rest itself."""

from tests.support.webserver import Reply, WebServer


class Proxy(WebServer):
    """Set `backend` to a `Server` that has no prefix of its own."""

    def __init__(self, prefix="", *, strips=False):
        super().__init__()
        self.prefix, self.strips = prefix, strips
        self.routes = _Routes(self)

    def forward(self, request):
        target = request.target.removeprefix(self.prefix) if self.strips else request.target
        answer = self.backend.request(
            target or "/",
            method=request.method,
            body=request.body or None,
            headers=dict(request.headers),
        )
        del answer.headers["Transfer-Encoding"]
        return Reply(answer.status, answer.headers.items(), answer.body)


class _Routes(dict):
    def __init__(self, proxy):
        self.proxy = proxy

    def get(self, target, default=None):
        if f"{target.partition('?')[0]}/".startswith(f"{self.proxy.prefix}/"):
            return self.proxy.forward
        return super().get(target, default)
