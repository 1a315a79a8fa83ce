"""Starts a sandboxed Chromium for one page, and kills it with all its processes afterwards."""

import os
import re
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.async_api import Browser, async_playwright

from . import launcher
from .identity import USER_AGENT

START_SECONDS = 20
# These replace Playwright's own flags, which turn off the sandbox and other protections.
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--password-store=basic",
    "--mute-audio",
    "--hide-scrollbars",
    # Only the page's context is given our proxy. Whatever Chromium requests for itself goes to
    # this one, whose name it cannot resolve.
    "--proxy-server=socks5://nowhere.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-breakpad",
    "--disable-extensions",
    "--disable-sync",
    # A proxy does not carry UDP. The headless shell and the full browser each know one of the two
    # flags for WebRTC.
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-features=WebRtcHideLocalIpsWithMdns,MediaRouter,HttpsUpgrades,"
    "HttpsFirstBalancedModeAutoEnable,AutofillServerCommunication,OptimizationHints,Translate",
    # Graphics code runs in a weaker sandbox than pages do.
    "--disable-gpu",
    "--disable-3d-apis",
    "--block-new-web-contents",
    # A container's /dev/shm is too small for Chromium.
    "--disable-dev-shm-usage",
    # Otherwise `navigator.webdriver` tells a page that no person is looking.
    "--disable-blink-features=AutomationControlled",
    # Only a flag reaches service workers too. The launcher fills in the version.
    f"--user-agent={USER_AGENT}",
]
_OWN_MEMORY = re.compile(r"^Rss(?:Anon|Shmem):\s*(\d+) kB", re.MULTILINE)


@dataclass(frozen=True)
class Chromium:
    browser: Browser
    process_group: int

    def memory_bytes(self) -> int:
        kilobytes = 0
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if os.getpgid(int(process.name)) == self.process_group:
                    status = (process / "status").read_text()
                    kilobytes += sum(map(int, _OWN_MEMORY.findall(status)))
        return kilobytes * 1024


@asynccontextmanager
async def fresh_chromium(program: str) -> AsyncIterator[Chromium]:
    # Playwright's own process is new each time too, since a page can flood it with events.
    with TemporaryDirectory(prefix="plainlink-", ignore_cleanup_errors=True) as folder:
        group_file = Path(folder, "group")
        async with async_playwright() as playwright:
            try:
                browser = await playwright.chromium.launch(
                    executable_path=sys.executable,
                    args=["-I", "-S", launcher.__file__, folder, program, *FLAGS],
                    ignore_default_args=True,
                    chromium_sandbox=True,
                    env={},
                    timeout=START_SECONDS * 1000,
                )
                yield Chromium(browser, int(group_file.read_text()))
            finally:
                with suppress(FileNotFoundError, ProcessLookupError, ValueError):
                    os.killpg(int(group_file.read_text()), signal.SIGKILL)
