"""/expand, the page for any doubtful link or message."""

from django import forms
from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import cache_control
from django.views.decorators.csrf import csrf_exempt

import urlcore
from shortener.checker.expansion import expand, may_use_browser
from shortener.checker.messages.checking import (
    check_message,
    parts_of_file,
    parts_of_text,
    throttled_check,
)
from shortener.checker.messages.link_text import MAX_NAMED, Mismatch, link_text_mismatch
from shortener.checker.messages.pasted import is_one_address
from shortener.checker.messages.text_links import FILE_ENDINGS
from shortener.checker.summary import conclusion, headline, message_summary, summary
from shortener.core.refusals import Refusal
from shortener.forms.fields import LITERAL_INPUT, RawText, show_refusal
from shortener.identity.actors import Actor
from shortener.links.destinations import policy
from shortener.links.naming.lookup import find_link, name_at
from shortener.preview.assessment import assess
from shortener.preview.link_pages import link_page
from shortener.web.errors import mark_refused
from shortener.web.gateway import MAX_MESSAGE_BYTES

EXAMPLES = [
    (
        _("Every part of an address"),
        "https://ann:secret@www.example.org:8080/a/b.html?q=1+2#top",
        "",
    ),
    (_("A name that is only a subdomain"), "https://www.bank.com.login.example.net/", ""),
    (_("A look-alike with a Cyrillic letter"), "https://exаmple.com/login", ""),
    (_("An international name"), "https://Straße.example/Grüße", ""),
    (_("A number as the host"), "http://3276204226/", ""),
    (_("A wrapped link"), "https://www.google.com/url?q=https%3A%2F%2Fexample.org%2F", ""),
    (_("A link made harmless for a report"), "hxxps://example[.]org/invoice.exe", ""),
    (_("A name, not a place"), "urn:isbn:3772305989", ""),
    (_("A relative reference"), "../images/sun.jpg", "https://example.org/news/today.html"),
]

WEB_SCHEMES = ("http", "https")


class ExpandForm(forms.Form):
    url = RawText(
        label=_("Link to check, or a whole message"),
        widget=forms.Textarea(LITERAL_INPUT | {"rows": 3, "data-enter-sends": True}),
        # The next request can then tell what the page put in the box from what was typed.
        show_hidden_initial=True,
    )
    # The file is read from the request, so that an empty or oddly named one is no error.
    file = forms.Field(
        label=_("Or a saved mail, a page or a picture of a QR code"),
        help_text=format_lazy(
            _(".eml, HTML, text, JPEG, PNG, WebP or GIF, up to {max} MiB."),
            max=MAX_MESSAGE_BYTES // 2**20,
        ),
        required=False,
        widget=forms.FileInput,
    )
    base = RawText(
        label=_("Address of the page it stands on"),
        help_text=_("Needed only for a relative reference such as ../images/sun.jpg."),
        widget=forms.TextInput(LITERAL_INPUT | {"inputmode": "url"}),
    )


# A check changes nothing, so the form needs no CSRF token and the page sets no cookie.
@csrf_exempt
# Without a stored copy, going Back to the response to a POST shows the browser's error page.
@cache_control(private=True, max_age=0)
def expand_page(request: HttpRequest) -> HttpResponse:
    try:
        form = ExpandForm(request.POST or request.GET or None)
    except RequestDataTooBig:
        message = _("This is too much to paste. Save it as a file, go back and choose that file.")
        raise Refusal("too-large", str(message), status=413) from None
    if "file" in request.FILES:
        return _message_page(request, ExpandForm(request.POST))
    if not form.is_valid() or "url" not in form.data:
        return render(request, "checker/expand.html", {"form": form, "examples": EXAMPLES})
    text, base = form.cleaned_data["url"], form.cleaned_data["base"].strip()
    # These buttons stand beside one address, and only one address can be relative to a base.
    means_one = any(button in request.POST for button in ("explain", "follow", "browser"))
    if means_one or (base and "\n" not in text.strip()) or is_one_address(text):
        return _address_page(request, form, text, base)
    return _message_page(request, form)


def _message_page(request: HttpRequest, form: ExpandForm) -> HttpResponse:
    is_left_over = "file" in request.FILES and "url" not in form.changed_data
    text = "" if is_left_over else form.data.get("url", "")
    try:
        with throttled_check(Actor.of(request)):
            parts = parts_of_text(text) if text.strip() else []
            if "file" in request.FILES:
                parts += parts_of_file(request.FILES.getlist("file")[-1])
            checked = check_message(parts)
            context = {
                "form": ExpandForm(),
                "checked": checked,
                "headline": headline(checked),
                "conclusion": conclusion(checked),
                "summary": message_summary(checked),
                "can_follow": not settings.PLAINLINK_FETCH.is_off,
                "web_schemes": WEB_SCHEMES,
            }
            return render(request, "checker/expand.html", context)
    except Refusal as refusal:
        show_refusal(form, refusal)
        return mark_refused(render(request, "checker/expand.html", {"form": form}), refusal)


def _address_page(request: HttpRequest, form: ExpandForm, text: str, base: str) -> HttpResponse:
    ignores_base = bool(base) and _starts_with_a_site(text)
    base = "" if ignores_base else base
    anatomy = urlcore.anatomy(text, base or None, policy())
    url = anatomy.analysis.url
    mismatch = _mismatch_in_message(request, text)
    # A link's own preview knows nothing of the message in which the link stood.
    if url and not url.username and not mismatch and (name := name_at(url)):
        return link_page(request, find_link(name))

    refused = None
    visitor = Actor.visitor(request)
    try:
        follow, browser = "follow" in request.POST, "browser" in request.POST
        by = Actor.of(request) if browser else visitor
        assessment = expand(text, by=by, base=base, follow=follow, browser=browser)
    except Refusal as refusal:
        show_refusal(form, refusal)
        refused = refusal
        assessment = expand(text, by=visitor, base=base)
    if mismatch:
        assessment = mismatch.added_to(assessment)
    is_web = url is not None and url.scheme in WEB_SCHEMES
    context = {
        "form": form,
        # The next check starts empty, unless this one failed and must be corrected.
        "next_form": ExpandForm(initial={} if url else {"url": text, "base": base}),
        "assessment": assessment,
        "mismatch": mismatch,
        "is_alarming": assessment.level == "danger",
        "anatomy": anatomy,
        "summary": summary(assessment, defang=True),
        "ignores_base": ignores_base,
        "can_follow": is_web and not settings.PLAINLINK_FETCH.is_off,
        "can_use_browser": is_web and may_use_browser(Actor.of(request)),
    }
    response = render(request, "checker/expand.html", context)
    return mark_refused(response, refused) if refused else response


def _mismatch_in_message(request: HttpRequest, text: str) -> Mismatch | None:
    """What the message check found about this link's text. Following the link cannot undo it."""
    named = request.POST.getlist("named")[:MAX_NAMED]
    shown = [url for each in named if (url := urlcore.analyze(each).url)]
    return link_text_mismatch(assess(text), shown) if shown else None


def _starts_with_a_site(text: str) -> bool:
    """Whether people would read the text as a site, though a browser would take it for a path."""
    alone = urlcore.analyze(text).url
    if alone is None or not alone.host or alone == urlcore.analyze(text, "https://a.invalid/").url:
        return False
    ending = alone.host.rpartition(".")[2]
    has_path = "/" in text
    # Without a path, `readme.md` or `setup.sh` is more likely a file.
    is_site = (
        "." in alone.host
        and urlcore.is_top_level_domain(ending)
        and (has_path or ending not in FILE_ENDINGS)
    )
    return alone.host.startswith("www.") or is_site
