"""`plainlink browser`. It is no Django command, because those need the key and the database."""

import argparse
import logging
import os
import shutil
import socket
import sys
from importlib.util import find_spec
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from shortener.core import environment
from shortener.fetcher import Reach

from .launcher import UNPRIVILEGED_USER

logger = logging.getLogger(__name__)


def main(arguments: list[str]) -> None:
    given = parser().parse_args(arguments)
    if not find_spec("playwright"):
        sys.exit("The browser needs Playwright. Install it with: pip install 'plainlink[browser]'")
    from aiohttp import web
    from playwright.async_api import Error as PlaywrightError

    from .server import application
    from .visit import Options

    # Empty settings, so that nothing can load the nodes' settings by accident.
    settings.configure(USE_I18N=False)
    logging.basicConfig(level=logging.INFO, format="[%(asctime)s] [%(levelname)s] %(message)s")
    try:
        reach = environment.read("PLAINLINK_FETCH", Reach.parse, "public")
        secret_key = environment.read("PLAINLINK_SECRET_KEY", str)
        secret = environment.read(
            "PLAINLINK_BROWSER_SECRET", lambda text: environment.browser_secret(text, secret_key)
        )
        family = socket.AF_INET6 if ":" in given.bind[0] else socket.AF_INET
        listener = socket.create_server(given.bind, family=family)
    except (ImproperlyConfigured, OSError) as error:
        sys.exit(f"The browser cannot start. {error}")
    if os.geteuid() == 0:
        logger.warning("Started as root, so Chromium runs as the user %s.", UNPRIVILEGED_USER)
    port = listener.getsockname()[1]
    options = Options(given.chromium, reach, port, given.seconds, given.watch_seconds)
    try:
        web.run_app(
            application(options, secret),
            sock=listener,
            access_log=None,
            shutdown_timeout=1,
            print=lambda _text: logger.info("Listening on port %d.", port),
        )
    except PlaywrightError as error:
        sys.exit(
            "The browser cannot start, because Chromium did not. Its sandbox needs user "
            f"namespaces or the package chromium-sandbox.\n{error}"
        )


def parser() -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(
        "plainlink browser", description="Open pages in a sandboxed Chromium for Plainlink's nodes."
    )
    add = options.add_argument
    add("--bind", type=_host_and_port, default="127.0.0.1:8100", metavar="HOST:PORT")
    add("--chromium", type=_program, default="chromium-headless-shell", metavar="PATH")
    add("--seconds", type=_seconds, default=15, help="The time limit for one address.")
    add("--watch-seconds", type=_seconds, default=4, help="How long to wait for a page to move on.")
    return options


def _host_and_port(text: str) -> tuple[str, int]:
    host, _colon, port = text.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 65536):
        raise argparse.ArgumentTypeError(f"use HOST:PORT, such as 127.0.0.1:8100, not {text!r}")
    return host.strip("[]"), int(port)


def _program(text: str) -> str:
    if not (path := shutil.which(text)):
        raise argparse.ArgumentTypeError(f"there is no program {text!r}")
    return str(Path(path).absolute())


def _seconds(text: str) -> float:
    if not (text.replace(".", "", 1).isdecimal() and 0 < float(text) <= 40):
        raise argparse.ArgumentTypeError(f"use a number above 0 and up to 40, not {text!r}")
    return float(text)
