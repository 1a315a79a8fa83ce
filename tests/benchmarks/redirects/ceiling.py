"""The ceiling: a constant ASGI answer."""

LOCATION = "https://example.org/"
HEADERS = [(b"location", LOCATION.encode()), (b"content-length", b"0")]


async def application(scope, receive, send):
    if scope["type"] == "lifespan":
        for _ in range(2):
            await send({"type": f"{(await receive())['type']}.complete"})
        return
    await send({"type": "http.response.start", "status": 302, "headers": HEADERS})
    await send({"type": "http.response.body"})
