from argparse import ArgumentParser
from typing import Any

from shortener.identity.actors import OPERATOR
from shortener.links.create import create_link
from shortener.links.destinations import link_findings
from shortener.management.base import PlainlinkCommand


class Command(PlainlinkCommand):
    help = "Shorten an address and print the short link. Warnings go to standard error."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("url", metavar="URL")
        parser.add_argument("--slug", default="", help="A readable name instead of a random one.")
        parser.add_argument("--domain", default="", metavar="HOST", help="Default: the main one.")

    def handle(self, *args: Any, url: str, slug: str, domain: str, **options: Any) -> None:
        link = create_link(url, by=OPERATOR, slug=slug, domain=domain)
        for finding in link_findings(link):
            if finding.level != "note":
                self.stderr.write(f"{finding.level}: {finding.message}")
        if link.status == "warned":
            self.stderr.write("Visitors will see a warning until a moderator approves the link.")
        self.stdout.write(link.short_url)
