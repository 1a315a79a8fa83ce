import re

import pytest
from django.forms.utils import pretty_name
from django.test import Client
from django.test.utils import override_script_prefix

from shortener.identity.actors import Actor
from shortener.links.models import Link
from tests.shortener.forms.pages import form_on, kept
from tests.shortener.moderation.steps import status
from tests.support.members import PASSWORD, new_member


def sign_in(person, redirect, name):
    form = form_on(person.get(redirect["Location"]), "password")
    fields = form | {"login": name, "username": name, "password": PASSWORD}
    return person.post(redirect["Location"], fields, follow=True)


def test_expired_form_is_shown_and_can_be_sent_again(person):
    form = form_on(person.get("/")) | {"url": "example.org", "title": '"><b>Menu'}
    person.cookies.clear()
    page = person.post("/", form, headers={"Origin": "http://short.example"})
    assert (page.status_code, Link.objects.count()) == (403, 0)
    assert "<b>" not in page.text
    person.post("/", form_on(page))
    assert Link.objects.get().title == '"><b>Menu'


@pytest.mark.parametrize(
    "headers",
    [{"Origin": "https://other.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "cross-site"}],
)
def test_form_from_another_site_is_not_offered(person, headers):
    page = person.post("/", {"url": "example.org/planted"}, headers=headers)
    assert page.status_code == 403
    assert "planted" not in page.text
    assert not page.cookies


def test_password_is_neither_shown_nor_kept(person):
    page = person.post("/-/account/login/", {"login": "ada", "password": PASSWORD})
    assert "Open the form again" in page.text
    assert PASSWORD not in page.text
    token = {"csrfmiddlewaretoken": form_on(person.get("/"))["csrfmiddlewaretoken"]}
    person.post("/-/account/password/change/", token | {"password1": PASSWORD})
    assert not kept()


def test_decision_after_the_sign_in_ended_waits_for_a_click(person, make_link):
    boss, link = new_member("boss", is_staff=True, is_superuser=True), make_link()
    person.force_login(boss)
    form = form_on(person.get(f"/admin/shortener/link/{link.pk}/change/"), "seen_at")
    person.session.flush()
    redirect = person.post("/admin/decide/", form | {"do": f"block {link.pk}", "reason": "Scam"})
    page = sign_in(person, redirect, "boss")
    assert status(link) == "active"

    elsewhere = Client()
    elsewhere.force_login(boss)
    assert elsewhere.get(page.request["PATH_INFO"]).status_code == 404

    person.post(page.context["path"], form_on(page, "do"))
    assert Link.objects.get().block_reason == "Scam"


def test_members_link_is_not_made_anonymously_after_the_sign_in_ended(person):
    ada = new_member("ada")
    person.force_login(ada)
    form = form_on(person.get("/"), "url") | {"url": "example.org"}
    person.session.flush()
    person.post("/", form_on(sign_in(person, person.post("/", form), "ada"), "url"))
    assert Link.objects.get().owner == ada


def test_opening_the_address_of_a_decision_leads_to_the_queue(administrator):
    assert "Nothing was done" in administrator.get("/admin/decide/", follow=True).text


def listed(page):
    return dict(re.findall(r"<dt>(.*?)</dt><dd><bdi>(.*?)</bdi>", page.text))


def test_what_was_sent_is_listed_in_the_words_of_the_form(person):
    sent = {"url": "example.org", "as_member": "1", "time_zone": "UTC", "preview_first": "on"}
    assert listed(person.post("/", sent)) == {
        "Long address": "example.org",
        "Always show the preview first": "yes",
    }
    page = person.post("/", sent | {"starts_at": "2040-01-02T03:04"}, HTTP_ACCEPT_LANGUAGE="de")
    assert {"2040-01-02 03:04", "UTC", "ja"} < set(listed(page).values())
    assert not {"Starts", "Starts at", "starts_at", "time_zone"} & listed(page).keys()


@pytest.mark.parametrize("prefix", ["", "/go"])
def test_a_name_that_two_forms_share_gets_the_label_of_its_own_page(person, prefix):
    with override_script_prefix(prefix or "/"):
        page = person.post("/-/links/1?from=list", {"url": "example.org"}, SCRIPT_NAME=prefix)
    assert listed(page) == {"Destination": "example.org"}


@pytest.mark.parametrize(
    "path",
    ["/", "/-/links/{pk}", "/-/account/tokens", "/-/account/login/"],
)
def test_every_field_of_a_members_form_is_listed_under_a_label(person, make_link, path):
    person.force_login(ada := new_member("ada"))
    if "login" in path:
        person.logout()
    path = path.format(pk=make_link(by=Actor(ada)).pk)
    form = person.get(path).context["form"]
    person.cookies.clear()
    labels = listed(person.post(path, dict.fromkeys(form.fields, "x")))
    assert labels
    # Only a label that was derived from a field's name is the same in every language.
    german = listed(person.post(path, dict.fromkeys(form.fields, "x"), HTTP_ACCEPT_LANGUAGE="de"))
    assert not labels.keys() & german.keys() & set(map(pretty_name, form.fields)) - {"Name"}
