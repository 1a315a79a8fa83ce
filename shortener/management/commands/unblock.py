from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

import urlcore
from shortener.identity.actors import OPERATOR
from shortener.management.commands import block
from shortener.moderation import decisions, rules
from shortener.moderation.undo import links_concerned
from shortener.screening.models import Rule, RuleKind
from shortener.screening.rulebook import first_blocks


class Command(block.Command):
    help = "Lift the block on a link, or remove the rule that blocks a domain."
    decide = staticmethod(decisions.unblock)

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        """Add nothing, because --dry-run and --yes belong only to `block`."""

    def handle_rule(self, rule: Rule, options: dict[str, Any]) -> None:
        standing = Rule.objects.filter(target=rule.target, action=rule.action)
        if not (entry := rules.remove_rules(standing, by=OPERATOR, reason=options["reason"])):
            raise CommandError(f"There is no rule “{rule}”.")
        not_by_hand = entry.effects.filter(blocked_at=None).values_list("link", flat=True)
        alone = len(set(not_by_hand).difference(entry.details["warnings"]))
        self.stdout.write(f"Removed the rule “{rule}”. Links that it alone blocked: {alone}")
        for target, action in entry.details["after"].items():
            self.stdout.write(f"The earlier rule “{action} {target}” applies again.")
        if rule.kind == RuleKind.DOMAIN:
            for hit in filter(None, first_blocks([urlcore.parse(f"https://{rule.target}/")])):
                self.stdout.write(f"{rule.target} is still blocked by {hit}.")
        self.report(links_concerned(entry))
