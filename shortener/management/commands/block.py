import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from django.db.models import QuerySet

import urlcore
from shortener.identity.actors import OPERATOR
from shortener.links.models import Link, links_by_id
from shortener.links.naming.lookup import find_link, name_in
from shortener.management.base import PlainlinkCommand
from shortener.moderation import decisions, rules
from shortener.moderation.kinds import statuses, what_visitors_meet
from shortener.moderation.targets import caution, rule_for
from shortener.moderation.undo import links_concerned
from shortener.screening.models import Rule, RuleAction


class Command(PlainlinkCommand):
    help = "Block a link, or a domain with all its links, present and future."
    decide = staticmethod(decisions.block)

    def add_arguments(self, parser: ArgumentParser) -> None:
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument(
            "slug",
            metavar="SLUG",
            nargs="?",
            help="A whole short link, or a slug on the main domain.",
        )
        what.add_argument(
            "--domain",
            metavar="NAME",
            help="A domain with its subdomains; also an IP network or a URL prefix.",
        )
        parser.add_argument("--reason", default="", help="For the audit trail.")
        self.add_own_arguments(parser)

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--dry-run", action="store_true", help="Only say what it would block.")
        parser.add_argument(
            "--yes", action="store_true", help="Do not ask, even about a public suffix."
        )

    def handle(self, *args: Any, slug: str | None, domain: str | None, **options: Any) -> None:
        if domain is not None:
            return self.handle_rule(rule_for(domain, RuleAction.BLOCK), options)
        link = find_link(name_in(slug or ""))
        if link is None:
            raise CommandError(f"There is no link {urlcore.visible(slug or '')}.")
        if not options.get("dry_run"):
            self.decide(Link.objects.filter(pk=link.pk), by=OPERATOR, reason=options["reason"])
            link.refresh_from_db()
        by_rule = " A rule or feed blocks it." if link.rule_verdict == "block" else ""
        waits = " Visitors are stopped until it is approved." if link.status == "pending" else ""
        self.stdout.write(f"{link.short_url} is {link.status}.{by_rule}{waits}")
        return None

    def handle_rule(self, rule: Rule, options: dict[str, Any]) -> None:
        forecast = rules.forecast([rule])
        self.stdout.write(f"Links that “{rule}” will block: {forecast.blocked}")
        if forecast.warned:
            self.stdout.write(f"Links that carry such an address and will warn: {forecast.warned}")
        if options["dry_run"]:
            return
        if (warning := caution(rule)) and not options["yes"]:
            if not sys.stdin.isatty():
                raise CommandError(f"{warning} Add --yes if you mean it.")
            if input(f"{warning} Type yes to block it all: ").strip().lower() != "yes":
                raise CommandError("Nothing was blocked.")
        entry = rules.add_rules([rule], by=OPERATOR, reason=options["reason"])
        self.stdout.write(f"{rule.target} is blocked{'' if entry else ' already'}.")
        self.report(
            links_concerned(entry) if entry else links_by_id(rules.links_covered([rule.target]))
        )

    def report(self, links: QuerySet[Link]) -> None:
        counts = statuses(links)
        if counts:
            self.stdout.write(
                f"Links that it covers: {counts.total()}. {what_visitors_meet(counts)}"
            )
