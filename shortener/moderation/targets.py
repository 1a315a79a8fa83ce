"""From what a moderator typed to a rule."""

import ipaddress
import re
from dataclasses import replace

import urlcore
from shortener.core.refusals import Refusal
from shortener.links.destinations import site_name
from shortener.screening.address_keys import AddressKey, anchors, host_key, network_key
from shortener.screening.models import Rule, RuleKind
from urlcore import Url

EVERYTHING = "*"
# PostgreSQL cannot index much more.
MAX_TARGET_LENGTH = 2000
WIDE_PREFIXES = {"4": 16, "6": 32}

_NETWORK = re.compile(r"([0-9.]+|\[?[0-9a-f.]*:[0-9a-f.]*:[0-9a-f:.]*\]?)/[0-9]+", re.IGNORECASE)
_HOST_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}")
_HINT = "Enter a domain, the start of a URL, or an IP network. Patterns are not supported."


def rule_for(text: str, action: str) -> Rule:
    """An unsaved rule. Its kind follows from the form of `text`."""
    text = text.strip()
    if len(text) > MAX_TARGET_LENGTH:
        raise _invalid(f"A rule has at most {MAX_TARGET_LENGTH} characters.")
    if text == EVERYTHING:
        rule = Rule(kind=RuleKind.EVERYTHING, target=EVERYTHING)
    elif _NETWORK.fullmatch(text) or _is_ip(text):
        rule = _network_rule(text.replace("[", "").replace("]", ""))
    else:
        rule = _address_rule(_read(text.removeprefix("*.").removeprefix(".")))
    if len(rule.target) > MAX_TARGET_LENGTH:
        raise _invalid(f"A rule has at most {MAX_TARGET_LENGTH} characters once it is encoded.")
    rule.action = action
    rule.anchor = anchors(rule.host)[-1]
    return rule


def site_target(url: Url) -> str:
    """What “the whole site” means for this address: on a hosting service, one customer."""
    site = site_name(url)
    # Where the Public Suffix List knows the service, the site already is the customer.
    if urlcore.is_shared_host(url) and urlcore.has_many_publishers(replace(url, host=site)):
        return url.host.rstrip(".")
    return site


def caution(rule: Rule) -> str:
    """Why this rule deserves a second question, if it does."""
    if rule.kind == RuleKind.EVERYTHING:
        return "This rule covers every address that no other rule covers."
    if rule.kind == RuleKind.NETWORK and len(rule.host) - 2 < WIDE_PREFIXES[rule.host[1]]:
        return f"{rule.target} is a very large network with many unrelated owners."
    if rule.kind == RuleKind.DOMAIN:
        if urlcore.is_public_suffix(rule.target):
            return f"{rule.target} is a public suffix: the sites under it have unrelated owners."
        if urlcore.has_many_publishers(urlcore.parse(f"http://{rule.target}/")):
            return (
                f"Anyone can publish on {rule.target} or link through it. "
                "A URL prefix would spare the others."
            )
    return ""


def _read(text: str) -> Url:
    url = urlcore.analyze(text).url
    if url and not url.host and url.path.isdecimal():
        # A single label with a port is read as a scheme.
        url = urlcore.analyze(f"https://{text}").url
    if url is None or url.username or url.password or len(text.split()) > 1:
        raise _invalid(f"“{urlcore.visible(text)}” cannot be a rule. {_HINT}")
    if "#" in url.href:
        raise _invalid(
            "A rule cannot hold “#”: it does not see what follows, so it would cover more than "
            "this page. Block the link itself, or leave that part out."
        )
    name = url.host.removesuffix(".")
    is_name = len(name) <= 253 and _HOST_NAME.fullmatch(name.lower())
    if (url.host and url.ip is None and not is_name) or url.path.endswith("*"):
        raise _invalid(f"“{urlcore.visible(text)}” cannot be a rule. {_HINT}")
    return url


def _address_rule(url: Url) -> Rule:
    address = AddressKey.of(url)
    name = url.host.removesuffix(".").lower()
    if url.host and address.resource == "/" and address.port is None:
        if url.ip is not None:
            return _network_rule(str(url.ip))
        return Rule(kind=RuleKind.DOMAIN, target=name, host=host_key(url))
    if url.ip is not None and (ip := urlcore.plain_address(url.ip)).version == 4:
        name = str(ip)
    port = f":{address.port}" if address.port else ""
    start = f"https://{name.removeprefix('www.')}{port}" if url.host else f"{url.scheme}:"
    return Rule(
        kind=RuleKind.PREFIX,
        target=start + address.resource,
        host=address.bare_host,
        port=address.port,
        resource=address.resource,
    )


def _network_rule(text: str) -> Rule:
    try:
        network = ipaddress.ip_network(text, strict=False)
    except ValueError:
        raise _invalid(f"“{text}” is not an IP network such as 203.0.113.0/24.") from None
    first, last = urlcore.plain_address(network[0]), urlcore.plain_address(network[-1])
    if first.version == last.version == 4:
        network = next(ipaddress.summarize_address_range(first, last))
    return Rule(kind=RuleKind.NETWORK, target=str(network), host=network_key(network))


def _is_ip(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return True


def _invalid(message: str) -> Refusal:
    return Refusal("invalid-rule", message, field="target")
