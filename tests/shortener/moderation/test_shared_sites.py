"""Rules and feeds must not take a whole platform, and a wrapper must not get round them."""

import io

import pytest

from shortener.links.destinations import clean_destination, destination_refusals
from shortener.moderation.feed_formats import read_listing
from shortener.moderation.targets import caution, rule_for, site_target
from urlcore import parse
from urlcore.wrappers.formats import FORMATS

CUSTOMERS = """customer.godaddysites.com customer.zendesk.com customer.app.link
    customer.my.salesforce.com bucket.storage.googleapis.com bad-example.translate.goog"""
PLATFORMS = """t.co www.bit.ly storage.googleapis.com zendesk.com app.box.com outlook.com
    raw.githubusercontent.com eur01.safelinks.protection.outlook.com www.google.de
    url.us.m.mimecastprotect.com linkprotect.cudasvc.com"""


@pytest.mark.parametrize("host", CUSTOMERS.split())
def test_block_site_takes_one_customer(host):
    assert site_target(parse(f"https://{host}/a")) == host
    assert not caution(rule_for(host, "block"))


@pytest.mark.parametrize("host", PLATFORMS.split())
def test_block_site_asks_again_for_a_platform(host):
    assert caution(rule_for(site_target(parse(f"https://{host}/a")), "block"))


@pytest.mark.parametrize("platform", PLATFORMS.split())
def test_a_feed_lists_customers_but_no_platform(platform):
    listing = read_listing(io.BytesIO("\n".join([platform, *CUSTOMERS.split()]).encode()))
    assert (len(listing.keys), listing.skipped) == (len(CUSTOMERS.split()), 1)


@pytest.mark.django_db
def test_every_wrapper_can_be_shortened_until_the_site_inside_is_blocked():
    urls = [clean_destination(wrapper.example) for wrapper in FORMATS]
    assert not any(destination_refusals(urls))
    rule_for("example.org", "block").save()
    assert all(destination_refusals(urls))
