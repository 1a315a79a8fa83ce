"""Finds what can be sent: routes from the URL configuration, fields from the rendered pages."""

import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qsl, quote, urljoin, urlsplit

from django.contrib import admin
from django.urls import Resolver404, URLResolver, get_resolver, resolve
from django.utils.regex_helper import normalize
from selectolax.lexbor import LexborHTMLParser

import shortener
from shortener.api.yourls.endpoint import ACTIONS
from tests.hardening.sender import Request
from tests.support.members import PASSWORD

SOURCE = Path(shortener.__file__).parent
CSV = b"slug,url,title\nuploaded,https://example.org/uploaded,A title\n"
# What a person would type, by a pattern for the field's name.
TYPED = {
    "url|base|source": "https://example.org/typed",
    "target": "example.net/typed",
    "login|account|owner": "member",
    "username": "newcomer",
    ".*password[12]?": PASSWORD,
    "email": "typed@example.org",
    "name|reason|details|q|code": "typed",
}
# The admin's lists read their whole query at once, and filter by any column.
LIST_PARAMETERS = ["p", "o", "id__gt", "id__in", "_to_field"]


def routes(patterns=None, prefix=""):
    """Each route as a template such as `/-/links/%(pk)s`, with the names in it."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        regex = prefix + pattern.pattern.regex.pattern.removeprefix("^")
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, regex)
        else:
            template, names = normalize(re.sub(r"^\(\?!.*?/\)(?=\(\?P)", "", regex))[0]
            yield f"/{template}", names


def path_for(template, names, samples):
    return template % {name: quote(samples.get(name, "1"), safe="") for name in names}


def names_in_source(pattern, folder=""):
    texts = (file.read_text() for file in (SOURCE / folder).rglob("*.py"))
    return sorted({name for text in texts for name in re.findall(pattern, text)})


def explore(sender, world):
    """Every request that this person's pages offer, with the places in it that are read."""
    waiting = [Request("GET", path) for path in world.entrances]
    waiting += [Request("GET", path_for(*route, world.samples)) for route in routes()]
    waiting += _yourls_calls(world, sender.signature)
    seen = set()
    for request in waiting:
        if (traits := _traits(request, world)) <= seen or request.path.startswith("/static/"):
            continue
        seen |= traits
        response, asked = sender.send_and_listen(request)
        places = {
            (place, name) for place in ("query", "fields") for name in getattr(request, place)
        }
        if response.status_code < 400:
            places |= asked | {("query", name) for name in _unannounced(request)}
        yield request, response, sorted(places - {("fields", "csrfmiddlewaretoken")})
        if response.get("Content-Type", "").startswith("text/html"):
            waiting += _offered(request, LexborHTMLParser(response.body))


def route_of(path):
    try:
        return resolve(path).route
    except Resolver404:
        return ""


def _traits(request, world):
    """A request is worth sending if it brings a new name to its page and action.

    A list offers every combination of its filters, which would be hundreds of requests.
    """
    choices = tuple(
        (request.fields | request.query).get(name, b"").split(b" ")[0] for name in ("action", "do")
    )
    where = request.path if request.path in world.entrances else route_of(request.path)
    names = [(place, name) for place in ("query", "fields") for name in getattr(request, place)]
    return {(request.method, where, choices, name) for name in [None, *names]}


def _unannounced(request):
    if request.path == "/yourls-api.php":
        return names_in_source(r'parameters(?:\.get\(|, |\[)"(\w+)"', "api/yourls")
    for model, model_admin in admin.site._registry.items():
        if request.path == f"/admin/{model._meta.app_label}/{model._meta.model_name}/":
            filters = [getattr(each, "parameter_name", "p") for each in model_admin.list_filter]
            return LIST_PARAMETERS + filters
    return []


def _yourls_calls(world, signature):
    given = {"shorturl": world.samples["slug"], "url": "https://example.org/yourls"}
    given |= {"signature": signature} if signature else {}
    for action in ACTIONS:
        yield Request("GET", "/yourls-api.php", _as_bytes(given | {"action": action}))
    for credentials in ({"username": "admin", "password": PASSWORD}, {"timestamp": "1"}):
        fields = _as_bytes(given | credentials | {"action": "version", "format": "json"})
        yield Request("POST", "/yourls-api.php", fields=fields)


def _offered(request, page):
    for link in page.css("a[href]"):
        yield from _local(request, "GET", link.attributes["href"] or "")
    for form in page.css("form"):
        method = (form.attributes.get("method") or "GET").upper()
        controls = form.css("input, select, textarea, button")
        if form.id:
            controls += page.css(f"[form='{form.id}']")
        files = {c.attributes["name"]: (b"a.csv", CSV) for c in form.css("input[type=file]")}
        for target in _local(request, method, form.attributes.get("action") or ""):
            for fields in _fillings(controls):
                if method == "GET":
                    yield replace(target, query=fields)
                else:
                    yield replace(target, fields=fields, files=files)


def _local(request, method, address):
    url = urlsplit(urljoin(request.path, address))
    if url.scheme in ("", "http") and url.netloc in ("", "short.example"):
        yield Request(method, url.path, _as_bytes(dict(parse_qsl(url.query))))


def _fillings(controls):
    """The form filled in, once for each button and each action of a list."""
    fields, choices = {}, []
    for control in controls:
        name, kind = control.attributes.get("name"), control.attributes.get("type")
        value = control.attributes.get("value") or ""
        if not name or kind == "file" or "__prefix__" in name:
            continue
        if control.tag == "button" or kind == "submit":
            if name not in ("_continue", "_addanother", "index"):
                choices.append({name: value})
        elif control.tag == "select":
            options = control.css("option[selected]") + control.css("option")
            values = [option.attributes.get("value") or "" for option in options]
            if name == "action":
                choices += [{name: each} for each in values if each]
            if values and (values[0] or "multiple" not in control.attributes):
                fields[name] = values[0]
        elif kind == "checkbox":
            if value or "checked" in control.attributes:
                fields.setdefault(name, value or "on")
        else:
            typed = (text for pattern, text in TYPED.items() if re.fullmatch(pattern, name))
            fields.setdefault(name, value or control.text().strip() or next(typed, ""))
    if not choices or any(c.tag == "button" and "name" not in c.attributes for c in controls):
        choices.insert(0, {})
    return [_as_bytes(fields | choice) for choice in choices]


def _as_bytes(values):
    return {name: value.encode() for name, value in values.items()}
