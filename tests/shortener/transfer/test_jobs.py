from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.utils import timezone

from shortener.links.models import Link
from shortener.transfer import importing, jobs
from shortener.transfer.models import ImportJob, UploadChunk
from tests.shortener.transfer.conftest import SAMPLES
from tests.support.waiting import eventually

ADD = "/admin/shortener/importjob/add/"
YOURLS = (SAMPLES / "yourls.csv").read_bytes()


@pytest.fixture
def upload(admin_client):
    def send(content=YOURLS, **options):
        form = {"file": SimpleUploadedFile("links.csv", content), "encoding": "utf-8"}
        return admin_client.post(ADD, form | options)

    return send


def test_an_upload_is_imported_reported_and_deleted(upload, admin_client, member):
    page = upload(YOURLS + b"x,<b>bad</b>\n", owner=member.pk)["Location"]
    assert "runs in the background" in admin_client.get(page).text
    jobs.run_imports()
    text = admin_client.get(page).text
    assert "5 rows: 4 added, 1 refused." in text
    assert "<b>" not in text
    assert (ImportJob.objects.get().state, UploadChunk.objects.count()) == ("incomplete", 0)
    assert member.links.count() == 5


def test_a_dry_run_or_an_unreadable_file_stores_nothing(upload):
    upload(dry_run="on")
    upload(b"\xff\xfe")
    assert "is not an encoding" in upload(encoding="nonsense").text
    jobs.run_imports()
    assert [job.state for job in ImportJob.objects.order_by("pk")] == ["done", "failed"]
    assert (Link.objects.count(), UploadChunk.objects.count()) == (0, 0)


def test_an_interrupted_job_is_taken_up_when_its_lease_ends(upload, monkeypatch):
    upload()
    store = importing.store

    def store_until_cut_off(*arguments):
        if Link.objects.exists():
            raise OperationalError
        store(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(importing, "BATCH_ROWS", 2)
        patch.setattr(importing, "store", store_until_cut_off)
        with pytest.raises(OperationalError):
            jobs.run_imports()
    assert (jobs.claim(), ImportJob.objects.get().rows_done) == (None, 2)
    ImportJob.objects.update(leased_until=timezone.now() - timedelta(seconds=1))
    jobs.run_imports()
    assert "4 rows: 2 added, 2 already here." in ImportJob.objects.get().report


def test_deleting_a_job_stops_it(upload, admin_client, monkeypatch):
    delete = upload()["Location"].replace("change", "delete")
    store = importing.store

    def store_then_delete(*arguments):
        store(*arguments)
        assert admin_client.post(delete, {"post": "yes"}).status_code == 302

    monkeypatch.setattr(importing, "BATCH_ROWS", 2)
    monkeypatch.setattr(importing, "store", store_then_delete)
    jobs.run_imports()
    assert (Link.objects.count(), UploadChunk.objects.count()) == (2, 0)


def test_staff_need_the_permission_to_import(client, member):
    member.is_staff = True
    member.save()
    client.force_login(member)
    assert client.get(ADD).status_code == 403


def test_a_real_server_takes_a_large_upload_and_streams_the_export(live, admin_client, admin_user):
    server, token = live(), "x" * 32
    cookie = {"Cookie": f"csrftoken={token}; sessionid={admin_client.cookies['sessionid'].value}"}
    rows = "".join(f"s{n},https://example.org/{n},{'ü' * 1500}\n" for n in range(1200))
    file = SimpleUploadedFile("big.csv", f"slug,url,notes\n{rows}".encode())
    form = {"file": file, "encoding": "utf-8", "owner": admin_user.pk, "csrfmiddlewaretoken": token}
    headers = cookie | {"Content-Type": MULTIPART_CONTENT}
    assert server.request(ADD, body=encode_multipart(BOUNDARY, form), headers=headers).status == 302
    eventually(lambda: ImportJob.objects.get().state == "done", 60)
    assert server.visit("s1199").headers["Location"] == "https://example.org/1199"

    answer = server.request("/-/export?format=jsonl", headers=cookie)
    assert (answer.headers["Transfer-Encoding"], answer.text.count("\n")) == ("chunked", 1200)
    assert "must consume synchronous iterators" not in server.log.read_text()
