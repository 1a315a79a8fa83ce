from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import Group
from django.core.management import CommandError
from django.db import transaction

import urlcore
from shortener.identity.actors import OPERATOR
from shortener.links.domains import changes
from shortener.links.domains.known import address_of, host_in, host_of, unknown_domain
from shortener.links.domains.models import MAIN, Creators, Domain
from shortener.management.base import PlainlinkCommand


class Command(PlainlinkCommand):
    help = "Add, list or remove the short domains that are served beside the main one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        add = verbs.add_parser("add", help="Add a domain. It works within a second.")
        add.add_argument("address", metavar="URL", help="Such as https://go.example.org.")
        add.add_argument("--home", default="", metavar="URL", help="Where its / leads.")
        who = add.add_mutually_exclusive_group()
        who.add_argument(
            "--group",
            action="append",
            default=[],
            metavar="NAME",
            help="Only this group may make links on it; can be repeated. Default: all members.",
        )
        who.add_argument("--anonymous", action="store_true", help="Anyone may make links on it.")
        add.add_argument(
            "--move-imported",
            action="store_true",
            help="Move the links that were imported from this host off the main domain.",
        )
        verbs.add_parser("list", help="List the domains, and who may make links on them.")
        remove = verbs.add_parser("remove", help="Remove a domain that has no links.")
        remove.add_argument("host", metavar="HOST")

    def handle(self, *args: Any, verb: str, **options: Any) -> None:
        getattr(self, f"handle_{verb}")(options)

    def handle_add(self, options: dict[str, Any]) -> None:
        groups = list(map(_group_named, options["group"]))
        address = changes.clean_address(options["address"])
        domain = Domain(address=address, home_url=changes.clean_home(options["home"], address))
        if groups or options["anonymous"]:
            domain.creators = Creators.GROUPS if groups else Creators.ANYONE
        with transaction.atomic():
            moved = changes.add_domain(domain, by=OPERATOR, move_imported=options["move_imported"])
            domain.groups.set(groups)
        about_links = f" Links moved to it: {moved:,}." if moved else ""
        self.stdout.write(f"Added {address}.{about_links}")

    def handle_list(self, options: dict[str, Any]) -> None:
        self.stdout.write(f"{address_of(MAIN)}\tmain domain")
        for domain in Domain.objects.prefetch_related("groups"):
            groups = ", ".join(urlcore.visible(group.name) for group in domain.groups.all())
            creators = f"{domain.creators}: {groups}" if groups else domain.creators
            self.stdout.write(f"{domain.address}\t{creators}")

    def handle_remove(self, options: dict[str, Any]) -> None:
        host = host_in(options["host"])
        if (domain := Domain.objects.filter(host=host).first()) is None:
            if host == host_of(MAIN):
                raise CommandError(f"{host} is the main domain, which PLAINLINK_URL sets.")
            raise unknown_domain(options["host"])
        changes.remove_domain(domain, by=OPERATOR)
        self.stdout.write(f"Removed {domain.address}.")


def _group_named(name: str) -> Group:
    group = Group.objects.filter(name=name).first() if name.isprintable() else None
    if group is None:
        raise CommandError(f"There is no group named {name!r}.")
    return group
