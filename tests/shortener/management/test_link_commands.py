import pytest
from django.core.management import CommandError, call_command

pytestmark = pytest.mark.django_db


def test_link_is_shortened_blocked_and_unblocked(client, capsys):
    call_command("shorten", "example.org/a", "--slug", "a")
    assert capsys.readouterr().out == "http://short.example/a\n"
    call_command("block", "http://short.example/a")
    assert client.get("/a").status_code == 410
    call_command("unblock", "a")
    assert client.get("/a")["Location"] == "https://example.org/a"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["shorten", "javascript:1"], "dangerous-scheme"), (["block", "nothing"], "no link nothing")],
)
def test_failure_names_its_cause(arguments, cause):
    with pytest.raises(CommandError, match=cause):
        call_command(*arguments)
