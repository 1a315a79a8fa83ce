"""What is stored encrypted opens only with the secret key, whichever release stored it."""

import pytest

from shortener.core.encryption import Cipher

# Release 0.2.0 encrypted the word "secret" into these.
WEBHOOK_KEY = bytes.fromhex("39eb076e08d9cbf36cb4b0e5d877b337dc395f59922106b1e8b74eb1f9bfa926508c")
QUEUED_MAIL = (
    b"gAAAAABrNeBcNZD2vq5dfycbymlvPdg3s1qo8ssNHo1-Vd3amM"
    b"RDjlrZge3BlNKACFs1H9NAeZx7FbQLpNUOZtrJlnwG8VI-Tg=="
)


@pytest.mark.parametrize(
    ("purpose", "sealed"), [("webhook-encryption", WEBHOOK_KEY), ("outbox", QUEUED_MAIL)]
)
def test_what_an_earlier_release_stored_opens_with_its_key_only(settings, purpose, sealed):
    assert Cipher(purpose).decrypt(sealed) is None
    settings.SECRET_KEY = "an earlier release's key"
    assert Cipher(purpose).decrypt(memoryview(sealed)) == b"secret"


def test_value_with_a_password_does_not_open_with_the_secret_key_alone():
    sealed = Cipher("forms", password="from the request").encrypt(b"answer")
    assert Cipher("forms", password="from the request").decrypt(sealed) == b"answer"
    assert Cipher("forms").decrypt(sealed) is None
    assert Cipher("mail", password="from the request").decrypt(sealed) is None


@pytest.mark.parametrize("damaged", [b"", b"short", b"\xff" * 40, QUEUED_MAIL[:-8]])
def test_damaged_value_is_unreadable_rather_than_an_error(settings, damaged):
    settings.SECRET_KEY = "an earlier release's key"
    assert Cipher("outbox").decrypt(damaged) is None
