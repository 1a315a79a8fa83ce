"""Streams a whole file, such as a block list, with the same address checks as a trace."""

from contextlib import aclosing
from typing import TYPE_CHECKING, BinaryIO

from django.utils.translation import gettext as _

from urlcore import Url

from .limits import Limits
from .reach import Reach
from .redirect_follower import RedirectFollower
from .results import Halt, explain
from .targets import redirect_target

if TYPE_CHECKING:
    from .connection import Response


class DownloadFailed(Exception):
    """The message is for people to read. It leaves out the address, which may contain a key."""


async def download(
    url: Url, reach: Reach, into: BinaryIO, *, max_bytes: int, seconds: float
) -> None:
    """Write the file at `url` to `into`. After a failure, discard what was written."""
    follower = RedirectFollower(url, reach, Limits(seconds=seconds, page_bytes=max_bytes))
    try:
        async with follower.deadline():
            while True:
                async with follower.request() as response:
                    target = redirect_target(
                        follower.url, response.status, response.header(b"location")
                    )
                    if target is None:
                        await _save(response, into, max_bytes)
                        return
                follower.move_to(target, "redirect")
    except Halt as halt:
        raise DownloadFailed(explain(halt.outcome, halt.reason)) from halt
    except OSError as error:
        message = _("We could not save the file: %(cause)s.") % {"cause": error.strerror or error}
        raise DownloadFailed(message) from error


async def _save(response: "Response", into: BinaryIO, max_bytes: int) -> None:
    if response.status != 200:
        message = _("The site answered with status %(status)d instead of the file.")
        raise DownloadFailed(message % {"status": response.status})
    size = 0
    async with aclosing(response.chunks()) as chunks:
        async for chunk in chunks:
            size += len(chunk)
            if size > max_bytes:
                message = _("The file is larger than the limit of %(limit)d bytes.")
                raise DownloadFailed(message % {"limit": max_bytes})
            into.write(chunk)
    if not _marks_its_end(response):
        message = _("The site did not say how long the file is, so it may have been cut short.")
        raise DownloadFailed(message)


def _marks_its_end(response: "Response") -> bool:
    """Otherwise a broken connection looks the same as the end of the file."""
    return bool(
        response.header(b"content-length")
        or response.last_header(b"transfer-encoding").lower().endswith("chunked")
        or response.last_header(b"content-encoding").lower() in ("gzip", "deflate")
    )
