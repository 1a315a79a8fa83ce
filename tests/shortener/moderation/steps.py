"""What many of these tests do on their way."""

from shortener.identity.actors import AUTOMATIC, OPERATOR, Actor
from shortener.links.destinations import destination_refusals
from shortener.links.judging.chain_changes import record_chain
from shortener.links.models import Link
from shortener.links.writing import writing_links
from shortener.moderation import reports, rules
from shortener.moderation.targets import rule_for
from urlcore import parse


def add_rule(target, action="block"):
    return rules.add_rules([rule_for(target, action)], by=OPERATOR)


def status(link):
    return Link.objects.get(pk=link.pk).status


def only(*links):
    return Link.objects.filter(pk__in=[link.pk for link in links])


def is_refused(address):
    return destination_refusals([parse(address)])[0] is not None


def trace(link, *hops):
    with writing_links(AUTOMATIC, "traced") as writer:
        writer.edit(link)
        record_chain(link, [link.url, *hops])


def report(link, reason="phishing", details=""):
    reports.report({link.pk}, reason, details, by=Actor())
