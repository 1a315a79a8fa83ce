"""Names that imitate a brand or a protected site. The cases are model-labelled."""

import pytest

from tests.urlcore.data import alarms, cases, codes
from urlcore import Level, Policy, analyze, site_of
from urlcore.hosts.brands import brands
from urlcore.words import data_rows

IMITATIONS = {
    "imitated-brand": """
        login-paypal.com paypallogin.com securepaypal.net mypaypalaccount24.com pay-pal.com
        sparkassesicherheit.de konto-volksbank-nord.com deutsche-bank-bestätigung.de dhlpaket.info
        ing-sicherheit.com ups-redelivery.com apple-support.net post-zoll.ch elster-erstattung.de
        paypal-online.com mein-klarna.net dhl-de.com netflix-gratis.top
        payppal.com papyal.com paypl.com paypak.com nicrosoft.com gmial.com appple.com ebayy.com
        amazom-sicherheit.de mircosoftlogin.com za1ando.de n3tflix.com zalandö.de dh1-paket.com
        netflix.top commerzbank.co apple.com.bi dhl.xyz sparkasse.ru amazon.com.co paypal.us.com
        outlok.com spotifypremium-renew.com apple-id.com apple-id.de
        paypal.com.gh zalando.com.bi netflix.cm paypal.co vodafone.tk pay-pal.ge paypal-login.ge
        amazom.de netflx.co.uk postbamk.de volksbamk.ru paypall.ge paypl.co klarma.com gnail.com
        targobank.ru coinbase.de paypax.com zalanda.net klarka-login.com
        postbamk-login.fr gomail-login.com
    """,
    "misleading-subdomain": """
        mircosoft.github.io dhl-paket.weebly.com amaz0n.example.net netflix.secure-login.net
        login.paypal.example.net microsoft-login.sharepoint.com sparkasse-de.example.net
        orf.at.example.net nzz.ch.example.ru lemonde.fr.example.de zeit.de-abo.com
        repubblica.it.example.com zoom.us.example.net twitch.tv.example.net gov.uk.example.com
        mit.edu.evil.com php.net.example.com x.com.evil.net me.com.example.net
        harvard.edu.example.ru paypal.net.eu.org
    """,
}
HONEST = """
    login.sparkasse-koelnbonn.de onlinebanking.volksbank-stuttgart.de berliner-sparkasse.de
    www.google.com.bo paypal.me paypalobjects.com www.santander.co.uk blog.google amazon.com.be
    secure.booking.com pineapple-support.com apple-tree-care.org tracking.example.com finance.com
    revolt.chat goggle.com postal.dk visa-service.de booking.example.com backups.example.com
    youtube-dl.org netflix.github.io spotify.zendesk.com paypal-login.cs.example.edu dkb.se
    firefox.de.softonic.com acme.eu.auth0.com theo.ch.tum.de login.it.helsinki.fi lee.nl.eu.org
    kleinanzeigen.example.de zalando.zoom.us ing.uchile.cl post.news washingtonpost.com
    appleid.apple.com ns1.net.example.com ifi.edu.uni-bonn.de cs.edu.example.com
    samsung.com.kw mastercard.co.ke microsoft.ge kaspersky.kz vodafone.al unicredit.com.mt
    postbark.se klarno.ge bitpando.cz gemail.com ipcloud.net alepay.com net-fix.com
    congstar.fr wetransfer.nl klarka.com githut.org schule.edu.ag.ch garden.net.eu.org
"""
PROTECTED = Policy(
    protected_sites="uni-beispiel.de, uni-bonn.de, tum.de, tu-berlin.de, uni-köln.de, freiburg.de,"
    " cs.musterhochschule.at, acmewerke.sharepoint.com"
)
BESIDE_PROTECTED = {
    "danger": """
        uni-beispeil.de uni-beispiel1.com uni-bespiel.de unibeispiel.de uni-beispíel.de uni-bon.de
        unl-beispiel.de uin-beispiel.de uni-b0nn.de uni-beisp1el.weebly.com tum-login.com
        login-uni-beispiel.de unibeispiellogin.com uni-beispiel-portal.com uni-beispiel-de.com
        uni-beispiel-webmail.weebly.com sso.uni-beispiel.de.example.net uni-beispiel.de-login.com
        uni-beispiel.secure-login.net tum.de.example.net uni-koln.de musterhochshule.at
        acmewerke-login.com acmewerkke.sharepoint.com uni-beispeil-login.com uni.beispiel.de
        login.uni.beispiel.de uni.bei.spiel.de uni.beispiel.de.example.net
    """,
    "warning": """
        uni-beispiel.com login.uni-beispiel.eu uni-beispiel.zoom.us uni-beispiel.github.io
        uni-beispiel-my.sharepoint.com unibeispiel.okta.com uni-beispiel.onelogin.com uni-koeln.de
        uni-beispiel.de.com freiberg.de uni.beispiel.com frei.burg.de
    """,
    "note": "tum.zoom.us tum.com freunde-der-uni-bonn.de",
    "none": """
        uni-beispiel.de. login.uni-beispiel.de paypal.com.uni-beispiel.de www.musterhochschule.at
        uni-bielefeld.de tu-beispiel.de uni-bern.ch fu-berlin.de bonn.de turn.de tun.de tuhh.de
        datum.de quantum-login.com freiburg-hotels.de sharepoint.com acmewerke.sharepoint.com
        www.beispiel.de uni.example.de t.um.de
    """,
}


def pairs(table):
    return [(key, text) for key, texts in table.items() for text in texts.split()]


def severity(text, policy):
    return max((each.level.severity for each in analyze(text, policy=policy).findings), default=0)


@pytest.mark.parametrize("case", cases("deceptive"), ids=lambda case: case["input"])
def test_a_name_gets_the_level_that_it_deserves(case):
    found = severity(case["input"], Policy(protected_sites=case.get("protected", ())))
    assert Level(case.get("at_least", "note")).severity <= found
    assert found <= Level(case.get("at_most", "danger")).severity


@pytest.mark.parametrize(("code", "text"), pairs(IMITATIONS))
def test_an_imitated_brand_gets_one_warning_and_no_danger(code, text):
    assert alarms(text) == {code}
    assert severity(text, Policy()) == Level.WARNING.severity


@pytest.mark.parametrize("text", HONEST.split())
def test_an_honest_name_near_a_brand_raises_no_alarm(text):
    assert alarms(text) == set()


def test_a_warning_names_the_real_domain():
    assert "commerzbank.de" in analyze("comerzbank.de").findings[0].message


def test_every_listed_domain_is_well_formed_and_raises_no_alarm():
    listed = {word for row in data_rows("brands.txt") for word in row if "." in word[1:-1]}
    domains = {brand.home for brand in brands().values()} | {d for d in listed if d[0] != "."}
    assert len(domains) > 300
    assert [domain for domain in domains if alarms(domain)] == []
    # A brand's domain may be a platform, whose own name is then a public suffix.
    assert all(site_of(f"www.{domain}") for domain in domains)


@pytest.mark.parametrize(("level", "text"), pairs(BESIDE_PROTECTED))
def test_a_name_is_judged_by_how_near_it_comes_to_a_protected_site(level, text):
    findings = analyze(text, policy=PROTECTED).findings
    about_names = [each for each in findings if each.code.startswith(("protected", "misleading"))]
    code = "protected-lookalike" if level == "danger" else "protected-name"
    expected = [] if level == "none" else [(code, level)]
    assert [(each.code, each.level) for each in about_names[:1]] == expected


def test_a_protected_site_may_resemble_a_brand():
    assert codes("www.paypa1.com", policy=Policy(protected_sites=["paypa1.com"])) == set()


def test_an_allow_rule_exempts_the_exact_name_but_not_an_imitation():
    options = {"policy": PROTECTED, "is_allowed": lambda url: True}
    assert "protected-name" not in codes("uni-beispiel.zoom.us", **options)
    assert "protected-lookalike" in codes("uni-beisp1el.de", **options)


@pytest.mark.parametrize(
    "given",
    ["WWW.Müller.de", " müller.de., ", ["https://www.xn--mller-kva.de/"], {"*.müller.de"}],
)
def test_a_policy_reads_protected_sites_in_any_spelling(given):
    assert Policy(protected_sites=given).protected_sites == {"xn--mller-kva.de"}


@pytest.mark.parametrize("given", ["de", "co.uk", "two words.de", "192.0.2.1", "anna@example.edu"])
def test_a_policy_refuses_a_protected_site_that_is_no_domain(given):
    with pytest.raises(ValueError, match="not a domain name"):
        Policy(protected_sites=[given])


def test_a_translation_is_judged_by_the_site_that_it_shows():
    honest = codes("login-uni--beispiel-de.translate.goog", policy=PROTECTED)
    assert honest.isdisjoint({"protected-lookalike", "protected-name", "misleading-subdomain"})
    assert "protected-lookalike" in codes("uni--beisp1el-de.translate.goog", policy=PROTECTED)
