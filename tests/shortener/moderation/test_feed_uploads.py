import gzip

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from shortener.identity.actors import Actor
from shortener.moderation import feed_uploads, reports
from shortener.moderation.feed_drafts import forecast_feeds
from shortener.moderation.feeds import refresh_feeds
from shortener.moderation.models import FeedDraft, FeedPiece
from shortener.screening.models import Feed
from tests.shortener.moderation.steps import add_rule, only, status

ADD = "/admin/shortener/feed/add/"


@pytest.fixture
def send(moderator, monkeypatch):
    monkeypatch.setattr(feed_uploads, "PIECE_BYTES", 16)

    def send(content=None, address=ADD, button="check", **fields):
        fields = {"name": "Ours", "action": "block", "refresh_minutes": 60, button: "1"} | fields
        if content is not None:
            fields["file"] = SimpleUploadedFile("list.gz", gzip.compress(content.encode()))
        return moderator.post(address, fields)

    return send


def test_upload_is_forecast_and_applies_only_once_it_is_saved(moderator, send, make_link, member):
    hit, allowed = make_link("www.bad.example", by=Actor(member)), make_link("ok.bad.example")
    add_rule("ok.bad.example", "allow")
    page = send("||bad.example^\n||other.example^\n").url
    assert "is reading it" in moderator.get(page).text
    assert "not been read" in moderator.post(page, follow=True).text
    forecast_feeds()
    refresh_feeds()
    for fact in ("2 entries", "<b>1 existing link</b>", "1 active link of members", hit.slug):
        assert fact in moderator.get(page).text
    assert (status(hit), Feed.objects.count()) == ("active", 0)
    moderator.post(page)
    assert "saved already" in moderator.post(page, follow=True).text
    refresh_feeds()
    assert (status(hit), status(allowed)) == ("blocked", "active")

    reports.appeal(only(hit).get(), "It is ours.", by=Actor())
    removal = f"/admin/shortener/feed/{Feed.objects.get().pk}/delete/"
    assert "It is now active" in moderator.post(removal, {"post": "yes"}, follow=True).text
    assert (only(hit).get().appealed_at, FeedPiece.objects.count()) == (None, 0)


def test_new_file_is_forecast_against_the_one_that_it_replaces(moderator, send, make_link):
    old, new = make_link("old.example"), make_link("new.example/p?a=1&b=2")
    send("old.example", button="_save")
    refresh_feeds()
    feed = Feed.objects.get()
    address = moderator.get(f"/admin/shortener/feed/{feed.pk}/change/").context["form_url"]
    assert address.startswith(ADD)
    page = send("https://new.example/p?b=2&a=1", address, source=feed.source).url
    forecast_feeds()
    forecast = moderator.get(page).context["draft"].forecast
    assert (forecast["blocked"], forecast["freed"], status(old)) == (1, 1, "blocked")
    moderator.post(page)
    send(None, address, "_save", source=feed.source, name="Renamed")
    refresh_feeds()
    assert (status(old), status(new), Feed.objects.get().name) == ("active", "blocked", "Renamed")
    assert not FeedPiece.objects.filter(upload=feed.upload)


def test_bad_upload_names_its_fault_and_is_not_kept(moderator, send):
    assert "or upload a file." in send().text
    assert "not both" in send("bad.example", source="own.txt").text
    page = send("# Nothing").url
    forecast_feeds()
    assert "The list is empty" in moderator.get(page).text
    FeedDraft.objects.update(due_at=timezone.now())
    forecast_feeds()
    assert FeedDraft.objects.count() == FeedPiece.objects.count() == 0


def test_help_desk_gets_no_forecast(staff_client, send):
    page, desk = send("bad.example").url, staff_client("Help desk")
    assert desk.get(page).status_code == desk.post(ADD, {"check": "1"}).status_code == 403


def test_going_back_from_a_forecast_keeps_the_edits(moderator, send):
    send("bad.example", button="_save")
    address = f"{ADD}?feed={Feed.objects.get().pk}"
    page = send(None, address, source="own.txt", action="review").url
    form = moderator.get(moderator.get(page).context["edit_url"]).context["adminform"].form
    shown = {name: form[name].value() for name in ("source", "action")}
    send(None, address, "_save", **shown, **{f"initial-{name}": form[name].seen for name in shown})
    assert [*Feed.objects.values_list("source", "action", "upload")] == [("own.txt", "review", "")]


def test_older_forecast_takes_back_no_colleagues_edit(moderator, send):
    send("bad.example", button="_save")
    feed = Feed.objects.get()
    address = f"{ADD}?feed={feed.pk}"
    page = send(None, address, source=feed.source, refresh_minutes=5).url
    forecast_feeds()
    send(None, address, "_save", source=feed.source, action="review")
    assert "edited after this forecast" in moderator.post(page, follow=True).text
    assert Feed.objects.get().action == "review"
    form = moderator.get(moderator.get(page).context["edit_url"]).context["adminform"].form
    assert (form["action"].value(), form["refresh_minutes"].value()) == ("review", "5")
