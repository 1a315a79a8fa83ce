import gzip
import io
import zipfile

import pytest
from django.utils import timezone

from shortener.fetcher import Reach
from shortener.identity.actors import OPERATOR
from shortener.links.models import AuditEntry
from shortener.moderation import feed_formats, feeds
from shortener.moderation.feed_formats import BadFeed, read_listing
from shortener.screening.models import Feed, FeedEntry
from shortener.screening.rulebook import block_notice
from tests.shortener.moderation.steps import add_rule, is_refused, status, trace
from tests.support.webserver import Reply
from urlcore import parse

PLAIN = "http://bad.example/a,b.exe\nhttps://docs.google.com/forms/d/1?x=2\n"
URLHAUS = """################################
# A database dump              #
#
# id,dateadded,url,url_status,last_online,threat,tags,urlhaus_link,reporter
"2","2026-01-02 10:00:00","http://bad.example/a,b.exe","online","","malware_download","exe,zip","https://list.example/url/2/","x"
"1","2026-01-01 10:00:00","https://docs.google.com/forms/d/1?x=2","offline","","malware_download","None","https://list.example/url/1/","y"
"""
SPREADSHEET = """\ufeffBad pages;\r\n\r\nSource;URL\r
https://list.example/;http://bad.example/a,b.exe\r\n;\r\nmail;docs.google.com/forms/d/1?x=2\r\n"""
MANY = "".join(f"bad{number}.example\n" for number in range(20))


def zipped(text):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("csv.txt", text)
    return data.getvalue()


def keys(content):
    return read_listing(
        io.BytesIO(content if isinstance(content, bytes) else content.encode())
    ).keys


@pytest.fixture
def publish(db, settings, web):
    """Serve a list on loopback, refresh the one feed from it, and return that feed."""
    settings.PLAINLINK_FETCH = Reach.parse("127.0.0.1/32")
    Feed.objects.create(name="Test list", source=web.url("/list"))

    def refresh(body, code=200):
        web.route("/list", Reply(code, body=body))
        Feed.objects.update(due_at=timezone.now())
        feeds.refresh_feeds()
        return Feed.objects.get()

    return refresh


def test_link_that_carries_a_listed_page_warns_until_the_list_drops_it(publish, make_link):
    link = make_link("https://example.org/go?to=http://bad.example/a,b.exe")
    publish(PLAIN)
    assert status(link) == "warned"
    publish("other.example")
    assert status(link) == "active"
    feeds.unsubscribe(publish(PLAIN), by=OPERATOR)
    assert status(link) == "active"


@pytest.mark.parametrize(
    "content",
    [
        URLHAUS,
        zipped(URLHAUS),
        gzip.compress(URLHAUS.encode(), mtime=0),
        SPREADSHEET,
        PLAIN.replace("\n", "\r"),
    ],
)
def test_every_form_of_a_list_gives_the_same_entries(content):
    assert keys(content) == keys(PLAIN)
    assert len(keys(content)) == 2


def test_hosts_file_lists_neither_its_own_computer_nor_a_shared_host():
    hosts = """# Title
127.0.0.1 localhost localhost.localdomain
::1 ip6-localhost
0.0.0.0 0.0.0.0
0.0.0.0\tBad.example  worse.example # since May
127.0.0.1 docs.google.com github.io evil.github.io
müller.example.
"""
    assert keys(hosts) == {
        "example.bad.",
        "example.worse.",
        "io.github.evil.",
        "example.xn--mller-kva.",
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PLAIN.encode("utf-16"), "UTF-8"),
        ("x" * 70_000, "A line has"),
        (zipped(PLAIN).replace(b"csv.txt", b"csv.txx", 1), "damaged"),
        (gzip.compress(MANY.encode())[:-12], "gzip file is damaged"),
        ("<p>Sorry</p>\n" * 9 + "status.example.org", "not a block list"),
    ],
    ids=["utf-16", "long line", "zip", "gzip", "error page"],
)
def test_unreadable_list_is_refused_with_its_cause(content, cause):
    with pytest.raises(BadFeed, match=cause):
        keys(content)


def test_ad_blocker_list_gives_only_the_rules_that_stop_whole_pages():
    rules = """[Adblock Plus 2.0]
! Title: Bad hosts
||one.example^
||Two.example^$all
||three.example^|
||four.example/a.exe^$document,important
||ads.example^$third-party
||docs.google.com^
||wild*.example^
@@||good.example^
news.example##.banner
"""
    assert keys(rules) == keys("one.example\ntwo.example\nthree.example\nfour.example/a.exe")


@pytest.mark.parametrize("pack", [zipped, lambda text: gzip.compress(text.encode())])
@pytest.mark.parametrize(("limit", "cause"), [("MAX_BYTES", "larger"), ("MAX_LINES", "lines")])
def test_packed_list_is_bounded_by_what_it_unpacks_to(monkeypatch, pack, limit, cause):
    monkeypatch.setattr(feed_formats, limit, 1000)
    with pytest.raises(BadFeed, match=cause):
        keys(pack("bad.example\n" * 2000))


def test_feed_blocks_old_and_new_links_and_frees_what_it_drops(publish, make_link, web):
    listed, hop = make_link("https://www.bad.example/a,b.exe?id=7#x"), make_link("example.net")
    trace(hop, "https://deep.evil.example/")
    assert publish(f"{PLAIN}0.0.0.0 evil.example").entry_count == 3
    assert status(listed) == status(hop) == "blocked"
    assert is_refused("https://DOCS.google.com./forms/d/%31?x=2&y=3")
    assert "Test list" in block_notice([parse("https://evil.example/")])
    assert AuditEntry.objects.get(action="apply-feed").link_count == 2
    publish(PLAIN)
    assert (status(listed), status(hop)) == ("blocked", "active")
    assert web.targets == ["/list", "/list"]


def test_one_bad_url_does_not_block_its_host(publish):
    publish(f"{PLAIN}https://shared.example/")
    for address in ("docs.google.com/forms/d/1?x=23", "docs.google.com/", "shared.example/page"):
        assert not is_refused(f"https://{address}")


def test_only_an_allow_rule_overrides_a_feed(publish):
    publish(MANY)
    add_rule("bad1.example", "allow")
    add_rule("bad2.example", "review")
    assert [is_refused(f"https://bad{number}.example/") for number in (1, 2)] == [False, True]


@pytest.mark.parametrize(
    ("body", "code", "cause"),
    [
        (MANY, 503, "status 503"),
        ("# Nothing\n", 200, "empty"),
        ("a.example", 200, "shrank from 20"),
    ],
    ids=["failed", "empty", "shrunken"],
)
def test_bad_download_keeps_the_old_list_and_tells_the_moderator(
    publish, moderator, body, code, cause
):
    publish(MANY)
    publish(body, code)
    assert publish(body, code).entry_count == FeedEntry.objects.count() == 20
    assert cause in moderator.get("/admin/").text
    assert AuditEntry.objects.filter(action="feed-failed").count() == 1
    assert publish(MANY).problem == ""


def test_moderator_can_accept_a_shorter_list_or_unsubscribe(publish, moderator, make_link):
    first, second = make_link("bad1.example"), make_link("bad2.example")
    feed = publish(MANY)
    moderator.post(
        "/admin/shortener/feed/", {"action": "accept_shorter", "_selected_action": feed.pk}
    )
    publish("bad1.example")
    assert (status(first), status(second)) == ("blocked", "active")
    moderator.post(f"/admin/shortener/feed/{feed.pk}/delete/", {"post": "yes"})
    assert (status(first), FeedEntry.objects.count()) == ("active", 0)


def test_interrupted_refresh_is_completed_by_the_next(publish, make_link, monkeypatch):
    link = make_link("bad1.example")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):  # noqa: PT012
        patch.setattr(feeds, "_apply", lambda *_: 1 / 0)
        publish(MANY)
    publish(MANY)
    assert status(link) == "blocked"


def test_download_obeys_the_fetch_setting(publish, settings, web):
    settings.PLAINLINK_FETCH = Reach.parse("off")
    assert "download failed" in publish(MANY).problem
    assert web.targets == []


def test_moderator_reads_files_from_the_feeds_folder_alone(
    moderator, admin_client, settings, tmp_path
):
    settings.PLAINLINK_DATA_DIR = tmp_path
    (tmp_path / "feeds").mkdir()
    (tmp_path / "feeds/own.txt").write_text("one.example")
    (outside := tmp_path / "outside.txt").write_text("two.example")

    def add(client, source):
        fields = {"name": source[-20:], "source": source, "action": "block", "refresh_minutes": 60}
        return client.post("/admin/shortener/feed/add/", fields)

    for source in (str(outside), "../outside.txt", outside.as_uri()):
        assert "Only an administrator" in add(moderator, source).text
    add(moderator, "own.txt")
    add(admin_client, str(outside))
    feeds.refresh_feeds()
    assert {entry.key for entry in FeedEntry.objects.all()} == {"example.one.", "example.two."}


@pytest.mark.parametrize(
    ("entry", "same", "other"),
    [
        ("/#!bad", "/?x=1#%21bad", "/#!good"),
        ("/#/phish", "/#/phish?x=1", "/"),
        ("/page#top", "/page#end", "/pages#top"),
        ("/p.php?id=5", "/p.php?x=1&id=5", "/p.php?id=55"),
        ("/p?a=1&id=5&b=2", "/p?b=2&" + "x&y&" * 20 + "id=5&a=1", "/p?a=1&id=5&b=3"),
        ("/p?" + "&".join(map(str, range(40))), "/p?" + "&".join(map(str, range(41))), "/p?10"),
        (":80/a", "/a", ":8080/a"),
    ],
)
def test_listed_page_is_known_in_any_spelling_and_told_from_others(
    publish, make_link, entry, same, other
):
    old = make_link(f"https://files.example{same}")
    publish(f"https://files.example{entry}")
    assert status(old) == "blocked"
    assert is_refused(f"https://files.example{entry}")
    assert not is_refused(f"https://files.example{other}")
