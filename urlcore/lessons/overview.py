"""What kind of address this is, and what its parts are for."""

from dataclasses import dataclass
from ipaddress import IPv4Address

from urlcore.characters import excerpt
from urlcore.hosts.addresses import plain_address
from urlcore.hosts.hostnames import is_international
from urlcore.i18n import gettext as _
from urlcore.i18n import gettext_noop
from urlcore.url import DEFAULT_PORTS, Part, Url


@dataclass(frozen=True, slots=True)
class Fact:
    """One row in a table that explains an address.

    `code` is stable; `label` and `explanation` are translated.
    """

    code: str
    label: str
    value: str
    explanation: str


_PART_ROLES = {
    "scheme": gettext_noop("Says how to reach the rest, and so which program opens it."),
    "user": gettext_noop("A login name. It can be any text and says nothing about the site."),
    "password": gettext_noop("Readable by everyone who gets the address. It is masked here."),
    "subdomain": gettext_noop("Chosen freely by the site's owner, so it proves nothing."),
    "site": gettext_noop("Decides whose server answers. This is the part to check."),
    "port": gettext_noop("Picks one of the services on that server."),
    "path": gettext_noop("Names a page or file. The site decides what it means."),
    "query": gettext_noop("Extra values that are sent to the server."),
    "fragment": gettext_noop(
        "Points to a place in the page. The browser never sends it to the server, though the"
        " page's scripts can read it."
    ),
}
_SCHEME_ROLES = {
    "https": gettext_noop("A web page, fetched over an encrypted connection."),
    "http": gettext_noop("A web page, fetched without encryption."),
    "ftp": gettext_noop("A file on an FTP server, unencrypted. Most browsers no longer open it."),
    "ws": gettext_noop("An unencrypted WebSocket: a channel for programs, not a page."),
    "wss": gettext_noop("An encrypted WebSocket: a channel for programs, not a page."),
    "mailto": gettext_noop("Starts an e-mail to the address that follows. Nothing is fetched."),
    "tel": gettext_noop("Offers to call the number that follows."),
    "sms": gettext_noop("Starts a text message to the number that follows."),
    "urn": gettext_noop("Names something, such as a book, without saying where it is."),
    "file": gettext_noop("A file on the reader's own computer or network."),
    "javascript": gettext_noop("A program that runs in the page that is open, with its rights."),
    "vbscript": gettext_noop("A program that old versions of Internet Explorer run."),
    "data": gettext_noop("Holds the content itself. It comes from no site."),
    "blob": gettext_noop("Data that a page keeps in the browser's memory."),
    "filesystem": gettext_noop("A file that a page keeps in the browser's storage."),
    "view-source": gettext_noop("Shows the source code of the address that follows."),
}


def legend(parts: tuple[Part, ...]) -> tuple[Fact, ...]:
    return tuple(
        Fact(part.kind, part.label, part.text, _(_PART_ROLES[part.kind]))
        for part in parts
        if part.kind in _PART_ROLES
    )


def kind(url: Url, typed: str) -> Fact:
    label = _("Kind of address")
    if url.scheme == "urn":
        explanation = _("A URN names something for ever, without saying where to find it.")
        return Fact("urn", label, "URN", explanation)
    if not typed.isascii():
        explanation = _(
            "An IRI is an address with characters beyond ASCII. It travels as a URI, with the host"
            " in Punycode and the other characters escaped."
        )
        return Fact("iri", label, "IRI", explanation)
    return Fact("url", label, "URL", _("A URL says where something is and how to reach it."))


def scheme(url: Url) -> Fact:
    other = gettext_noop("Not a web address. The browser hands it to an app, if one claims it.")
    return Fact("scheme", _("Scheme"), url.scheme, _(_SCHEME_ROLES.get(url.scheme, other)))


def origin(url: Url) -> Fact:
    if url.origin == "null":
        explanation = _("This kind of address has no origin that it shares with any other.")
        return Fact("opaque", _("Origin"), url.origin, explanation)
    explanation = _("Scheme, host and port together. Browsers keep different origins' data apart.")
    return Fact("tuple", _("Origin"), url.origin, explanation)


def port(url: Url) -> Fact | None:
    if url.port is not None:
        return Fact("chosen", _("Port"), str(url.port), _("The address chooses this port itself."))
    if url.scheme not in DEFAULT_PORTS:
        return None
    explanation = _("The default for %(scheme)s, so the address need not name it.")
    return Fact(
        "default", _("Port"), str(DEFAULT_PORTS[url.scheme]), explanation % {"scheme": url.scheme}
    )


def host_kind(url: Url, typed_host: str) -> Fact | None:
    if not url.host:
        return None
    ip = url.ip
    if isinstance(ip, IPv4Address):
        code, value = "ipv4", _("IPv4 address")
        sentences = [_("Four numbers that identify a computer directly, without a name.")]
        if typed_host and typed_host != url.host:
            spelled = _(
                "It was written as %(typed)s. Browsers also read hexadecimal (0x…), octal (0…) and"
                " fewer than four numbers, and arrive at %(host)s."
            )
            sentences.append(spelled % {"typed": excerpt(typed_host), "host": url.host})
    elif ip is not None:
        code, value = "ipv6", _("IPv6 address")
        sentences = [_("Eight groups of hexadecimal digits; :: stands for a run of zeros.")]
        if plain_address(ip) != ip:
            sentences.append(_("It carries the IPv4 address %(ip)s.") % {"ip": plain_address(ip)})
    elif url.is_private:
        code, value = "local-name", _("Local name")
        sentences = [_("It means something different in every network.")]
    else:
        code = "name"
        value = _("International domain name") if is_international(url.host) else _("Domain name")
        sentences = [_("It is looked up in the DNS, and read from right to left.")]
    if ip is not None and url.is_private:
        sentences.append(_("It is not on the public internet."))
    return Fact(code, _("Kind of host"), value, " ".join(sentences))
