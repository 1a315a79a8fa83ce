import asyncio

from shortener.fetcher import Limits, Reach, trace
from urlcore import parse

LOOPBACK = Reach.parse("127.0.0.1/32")


def follow(address, reach=LOOPBACK, stop_at=None, **limits):
    return asyncio.run(trace(parse(address), reach, limits=Limits(**limits), stop_at=stop_at))


def ending(result):
    return result.outcome, result.reason


def drip(server, first=b""):
    yield first
    while not server.stopping.wait(0.02):
        yield b"a"
