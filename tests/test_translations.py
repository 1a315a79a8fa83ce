"""The catalogues keep up with the source, and a German browser gets German."""

import gettext
import io
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import allauth
import pytest
from django.conf import settings
from django.urls import reverse
from django.utils import timezone, translation
from selectolax.lexbor import LexborHTMLParser

from shortener.accounts.sign_in.allauth_messages import RETRANSLATED
from shortener.identity.actors import Actor
from shortener.links.models import Link
from shortener.my_links.notices import mail_notices
from tests.support.members import PASSWORD, add_second_factor, new_member
from tests.support.server import ROOT

APPS = ["shortener", "urlcore"]
LANGUAGES = [code for code, _name in settings.LANGUAGES if code != "en"]
ALLAUTH = Path(allauth.__file__).parent
GERMAN = {"Accept-Language": "de-DE,de;q=0.9,en;q=0.8"}
PLACEHOLDER_OR_TAG = re.compile(r"%(?:\(\w+\))?[sd%]|</?\w[^>]*>")
INFORMAL = re.compile(r"\b(du|dich|dir|dein\w*|gib|wähle|versuche|kontaktiere)\b", re.IGNORECASE)

each_catalogue = pytest.mark.parametrize(
    ("app", "language"), [(app, language) for app in APPS for language in LANGUAGES]
)
needs_gettext = pytest.mark.skipif(not shutil.which("xgettext"), reason="gettext is not on PATH.")


def catalogue(folder, language, suffix):
    return folder / "locale" / language / "LC_MESSAGES" / f"django.{suffix}"


def messages_in(compiled):
    """English to translation, with one pair for each plural form."""
    entries = gettext.GNUTranslations(io.BytesIO(compiled))._catalog
    return [(key if isinstance(key, str) else key[0], text) for key, text in entries.items() if key]


def shipped(folder, language="de"):
    return messages_in(catalogue(folder, language, "mo").read_bytes())


def run(*command, **options):
    environment = {k: v for k, v in os.environ.items() if k != "DJANGO_SETTINGS_MODULE"}
    return subprocess.check_output(command, env=environment, **options)


@needs_gettext
@each_catalogue
def test_catalogue_translates_each_message_of_the_source_and_no_other(app, language, tmp_path):
    copy = shutil.copytree(ROOT / app, tmp_path / app, ignore=shutil.ignore_patterns("*.pyc"))
    run(sys.executable, "-m", "django", "makemessages", "--locale", language, cwd=copy)
    for fault in ("--untranslated", "--only-fuzzy", "--only-obsolete"):
        entries = run("msgattrib", fault, catalogue(copy, language, "po")).decode()
        assert not entries, f"Run deploy/messages, translate, and run it again.\n{entries}"


@needs_gettext
@each_catalogue
def test_compiled_catalogue_matches_its_source(app, language):
    fresh = run("msgfmt", "--check-format", "-o", "-", catalogue(ROOT / app, language, "po"))
    assert shipped(ROOT / app, language) == messages_in(fresh), "Run deploy/messages."


@each_catalogue
def test_translations_keep_placeholders_and_markup(app, language):
    for english, translated in shipped(ROOT / app, language):
        expected = sorted(PLACEHOLDER_OR_TAG.findall(english))
        assert sorted(PLACEHOLDER_OR_TAG.findall(translated)) == expected, translated


@pytest.mark.parametrize("app", APPS)
def test_german_is_formal_has_its_own_quotation_marks_and_calls_nothing_safe(app):
    for _english, german in shipped(ROOT / app):
        assert not INFORMAL.search(german), german
        assert not re.search(r"\bsicher|”", german, re.IGNORECASE), german
        assert german.count("„") == german.count("“"), german


def test_allauth_still_has_the_messages_that_we_translate_anew():
    assert set(RETRANSLATED) <= {english for english, _german in shipped(ALLAUTH)}


def test_urlcore_speaks_german_without_the_shortener_or_gettext():
    program = (
        "import django, urlcore; from django.conf import settings;"
        "settings.configure(INSTALLED_APPS=['urlcore'], LANGUAGE_CODE='de'); django.setup();"
        "print(urlcore.analyze('').error.message)"
    )
    output = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, env={"PATH": ""})
    assert output.startswith(b"Geben Sie eine Adresse ein")


@pytest.fixture
def german(client, db):
    client.defaults["HTTP_ACCEPT_LANGUAGE"] = GERMAN["Accept-Language"]
    yield client
    # A request leaves its language active in this thread.
    translation.deactivate()


@pytest.fixture(scope="module")
def english_phrases():
    """Runs of three words or more from the messages that German words differently."""
    return {
        phrase.strip()
        for folder in (ROOT / "shortener", ROOT / "urlcore", ALLAUTH)
        for english, german in shipped(folder)
        for phrase in PLACEHOLDER_OR_TAG.split(english)
        if len(phrase.split()) >= 3 and phrase not in german
    }


@pytest.fixture
def read(english_phrases):
    """The text of a page or mail, which must be in formal German throughout."""

    def read(source):
        text = source
        if not isinstance(source, str):
            assert source["Content-Language"] == "de"
            page = LexborHTMLParser(source.text)
            assert page.css_first("html").attributes["lang"] == "de"
            text = " ".join(page.root.text(separator=" ").split())
        assert not [phrase for phrase in english_phrases if phrase in text]
        assert not INFORMAL.search(text), text
        return text

    return read


@pytest.mark.parametrize(
    ("accepted", "title"),
    [
        ("de", "Link kürzen"),
        ("de-CH", "Link kürzen"),
        ("fr, de;q=0.5", "Link kürzen"),
        ("en, de;q=0.5", "Shorten a link"),
        ("fr", "Shorten a link"),
    ],
)
def test_the_browser_chooses_the_language(german, accepted, title):
    response = german.get("/", headers={"Accept-Language": accepted})
    assert f"<title>{title} · " in response.text
    assert "Accept-Language" in response["Vary"]


def test_form_refuses_and_confirms_in_german(german, read):
    refused = german.post("/", {"url": "https://bank.example@example.org/"})
    assert "Diese Adresse führt zu example.org." in read(refused)
    created = read(german.post("/", {"url": "example.org"}, follow=True))
    assert "Ihr Kurzlink" in created
    assert "Fehlendes https:// ergänzt" in created


def test_link_made_in_english_is_previewed_in_german(german, make_link, read):
    link = make_link("http://example.org:8080/")
    text = read(german.get(f"/{link.slug}+"))
    assert "Dieser Link führt zu example.org" in text
    assert "Die Adresse nutzt Port 8080" in text


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://аpple.com/a b/../c?utm_source=x&q=%2520#top", "soll offenbar mit einem anderen"),
        ("http://%65xample.org/", "Der Host ist mit %-Codes geschrieben."),
        ("javascript:alert(1)", "ist keine Webseite"),
    ],
)
def test_expand_explains_in_german(german, read, url, expected):
    assert expected in read(german.get("/expand", {"url": url}))


def test_api_translates_messages_and_keeps_codes(german):
    def post(path, url):
        return german.post(f"/api/v1/{path}", {"url": url}, content_type="application/json").json()

    problem = post("links", "https://a..org/")
    assert problem["code"] == "invalid-host"
    assert "hat einen Punkt zu viel" in problem["detail"]
    [finding] = post("expand", "http://example.org/")["findings"]
    assert (finding["code"], finding["level"]) == ("unencrypted", "note")
    assert finding["message"].startswith("Die Verbindung ist nicht verschlüsselt.")


def test_answers_from_in_front_of_django_are_german(live):
    server = live()
    unknown = server.visit("nothing", headers=GERMAN)
    assert (unknown.status, "Diesen Link gibt es nicht" in unknown.text) == (404, True)
    assert "There is no such link" in server.visit("nothing").text
    too_large = server.request("/", method="POST", headers=GERMAN | {"Content-Length": "2000000"})
    assert "Die Anfrage ist zu groß: Für ihren Inhalt sind 1.024 KiB erlaubt." in too_large.text


def test_public_pages_are_german(german, make_link, read, settings):
    settings.PLAINLINK_SIGNUP, settings.PLAINLINK_SENDS_MAIL = "open", True
    names = "shorten expand privacy bookmarklet account_login account_signup account_inactive"
    names += " account_reset_password account_reset_password_done"
    names += " account_reset_password_from_key_done account_email_verification_sent"
    names += " socialaccount_login_cancelled socialaccount_login_error"
    for name in names.split():
        read(german.get(reverse(name)))
    read(german.get(reverse("report", args=[make_link().slug])))
    read(german.get(reverse("account_confirm_email", args=["wrong"])))
    read(german.get(reverse("account_reset_password_from_key", args=["1", "wrong"])))
    assert "Unter dieser Adresse gibt es nichts." in read(german.get("/-/nothing"))


def test_members_pages_are_german(german, make_link, read):
    user = new_member("anna")
    link = make_link(by=Actor(user))
    login = reverse("account_login")
    refused = german.post(login, {"login": "anna", "password": "wrong"})
    assert "Der Benutzername oder das Passwort ist falsch." in read(refused)
    signed_in = german.post(login, {"login": "anna", "password": PASSWORD}, follow=True)
    assert "Meine Links" in read(signed_in)
    read(german.get(reverse("my-link", args=[link.pk])))
    german.post(reverse("account_reauthenticate"), {"password": PASSWORD})
    read(german.get(reverse("mfa_activate_totp")))
    add_second_factor(user)
    names = "account tokens delete-account yourls-signature account_email account_logout"
    names += " account_change_password account_reauthenticate socialaccount_connections"
    names += " mfa_index mfa_deactivate_totp mfa_generate_recovery_codes mfa_reauthenticate"
    for name in names.split():
        read(german.get(reverse(name)))
    mistyped = {"oldpassword": "wrong", "password1": PASSWORD, "password2": "other"}
    text = read(german.post(reverse("account_change_password"), mistyped))
    assert "Geben Sie Ihr aktuelles Passwort ein." in text


def test_password_reset_mail_is_german(german, member, read, settings, mailoutbox):
    settings.PLAINLINK_SENDS_MAIL = True
    german.post(reverse("account_reset_password"), {"email": member.email})
    [mail] = mailoutbox
    assert "Ihr Benutzername lautet member." in read(f"{mail.subject}\n{mail.body}")


def test_notice_comes_in_the_language_of_the_last_sign_in(
    german, make_link, read, settings, mailoutbox
):
    settings.PLAINLINK_SENDS_MAIL = True
    link = make_link(by=Actor(new_member("anna")))
    german.post(reverse("account_login"), {"login": "anna", "password": PASSWORD})
    translation.deactivate()
    Link.objects.filter(pk=link.pk).update(blocked_at=timezone.now())
    mail_notices()
    [mail] = mailoutbox
    assert mail.subject.endswith("1 Ihrer Links hat ein Problem")
    assert "Der Link ist gesperrt" in read(mail.body)


@pytest.mark.parametrize("path", ["/admin/", "/admin/shortener/link/"])
def test_admin_is_wholly_english(german, admin_user, path):
    german.force_login(admin_user)
    response = german.get(path)
    assert response["Content-Language"] == "en"
    assert "Log out" in response.text
