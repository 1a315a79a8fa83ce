import re

from hypothesis import given, settings
from hypothesis import strategies as st

from urlcore import (
    MAX_LENGTH,
    InvalidUrl,
    Policy,
    analyze,
    anatomy,
    look_key,
    normalize,
    parse,
    visible,
    without_tracking,
)

seeded = settings(derandomize=True, max_examples=400, deadline=None, database=None)

STARTS = [
    "",
    "https://",
    "http://example.org",
    "https://example.org/",
    "mailto:",
    "app://",
    "file:",
    "www.",
    "https://www.google.com/url?q=",
    "https://urldefense.com/v3/__",
]
PIECES = [
    *" \t\n\0./\\:@?#%&=+<>\"'[]*,-",
    *[
        "//",
        "..",
        "%2e",
        "%25",
        "%ff",
        "%E2%80%AE",
        "https://",
        "javascript:",
        "example",
        ".org",
        ".at",
        "xn--",
        "0x7f",
        "1",
        "[::1]",
        "[.]",
        "__;",
        "utm_a=1",
    ],
    *"üßаא日。ａ❤\u0301\u200b\u200d\u202e\u00a0\ufe0f\ud800",
]
texts = st.one_of(
    st.builds(
        lambda start, pieces: start + "".join(pieces),
        st.sampled_from(STARTS),
        st.lists(st.sampled_from(PIECES), max_size=10),
    ),
    st.text(st.characters(exclude_categories=())),
)
policies = st.sampled_from(
    [Policy(), Policy(["https", "mailto", "app", "file"], allow_private=True)]
)


@seeded
@given(texts, policies)
def test_normalize_refuses_or_gives_a_stable_address_fit_for_a_header(text, policy):
    try:
        url = normalize(text, policy)
    except InvalidUrl:
        return
    assert normalize(url.href, policy) == url == parse(url.href) == analyze(text, policy=policy).url
    assert url.scheme in policy.schemes - {"file"}
    assert re.fullmatch(r"[!-~]+(?: +[!-~]+)*", url.href)
    assert len(url.href) <= MAX_LENGTH
    assert parse(url.display).host == url.host == without_tracking(url).host


@seeded
@given(texts, st.none() | texts)
def test_any_text_is_explained_without_hiding_a_character(text, base):
    lesson = anatomy(text, base)
    analysis = analyze(text, base)
    assert analysis.url or analysis.error
    assert analysis.findings == lesson.analysis.findings
    if analysis.error:
        assert analysis.error.code in {finding.code for finding in analysis.findings}
    shown = [lesson.typed, lesson.iri, lesson.uri]
    shown += [finding.message for finding in analysis.findings]
    shown += [step.before + step.after for step in analysis.steps]
    shown += [fact.value + fact.explanation for fact in lesson.facts + lesson.legend]
    assert all(visible(words) == words for words in shown)


@seeded
@given(st.text())
def test_texts_equal_but_for_case_share_a_look_key(text):
    assert (
        look_key(text)
        == look_key(text.upper())
        == look_key(text.lower())
        == look_key(text.casefold())
    )
