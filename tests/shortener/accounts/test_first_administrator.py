from shortener.accounts.setup import setup_token
from shortener.identity.models import User

ACCOUNT = {"username": "operator", "password1": "a long phrase 7", "password2": "a long phrase 7"}


def test_setup_link_works_once(db, client):
    address = f"/-/setup/{setup_token()}"
    assert client.post(address, ACCOUNT)["Location"] == "/admin/"
    assert client.post(address, ACCOUNT | {"username": "second"}).status_code == 404
    assert User.objects.get().is_superuser
    assert setup_token() is None


def test_guessed_setup_link_creates_nothing(db, client):
    assert client.post("/-/setup/guess", ACCOUNT).status_code == 404
    assert not User.objects.exists()
