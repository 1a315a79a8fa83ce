"""A client that openapi-python-client generates from the OpenAPI document calls a real server."""

import subprocess
import sys
from importlib import import_module

import pytest

from shortener.accounts.tokens import issue_token
from shortener.links.models import Link


def test_no_field_has_a_default_and_a_link_needs_none_in_particular(client, db):
    shapes = client.get("/api/v1/openapi.json").json()["components"]["schemas"]
    fields = [field for shape in shapes.values() for field in shape.get("properties", {}).values()]
    assert fields
    assert not [field for field in fields if "default" in field]
    assert "required" not in shapes["LinkChanges"].keys() | shapes["NewLink"].keys()


@pytest.mark.database_independent
def test_generated_client_sends_only_what_its_caller_set(live, member, tmp_path, monkeypatch):
    server, document = live(), tmp_path / "openapi.json"
    document.write_text(server.request("/api/v1/openapi.json").text)
    (config := tmp_path / "config.yaml").write_text("post_hooks: []")
    options = [f"--path={document}", f"--config={config}", f"--output-path={tmp_path}/generated"]
    generate = [sys.executable, "-m", "openapi_python_client", "generate", "--meta=none"]
    subprocess.run([*generate, "--fail-on-warning", *options], check=True)
    monkeypatch.syspath_prepend(tmp_path)
    models = import_module("generated.models")
    token = issue_token(member, "generated")

    with import_module("generated").AuthenticatedClient(server.url, token) as client:

        def call(name, *arguments, **options):
            module = import_module(f"generated.api.links.shortener_api_{name}")
            return module.sync_detailed(*arguments, client=client, **options).parsed

        assert models.NewLink(url="example.org").to_dict() == {"url": "example.org"}
        new = models.NewLink(url="example.org", slug="it/vpn", may_trace=False, preview_first=True)
        assert call("links_create", body=new, idempotency_key="one").slug == "it/vpn"
        changed = call("links_change", "it/vpn", body=models.LinkChanges(url="example.net"))
        assert changed.url == "https://example.net/"
        assert (changed.may_trace, changed.preview_first) == (False, True)

        call("links_delete", "it/vpn")
        assert call("links_change", "it/vpn", body=models.LinkChanges(title="A")).code == "deleted"
        assert Link.objects.get().status == "deleted"

        batch = models.NewBatch([models.NewLink(reserved=True), models.NewLink(url="")])
        reserved, refused = call("creation_create_in_bulk", body=batch).results
        assert (reserved.status, refused.status) == ("scheduled", 422)
        assert [each.slug for each in call("links_list_links").items] == [reserved.slug]
