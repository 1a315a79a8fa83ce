import pytest
from django.core.files.base import ContentFile

from shortener.checker.expansion import message_as_json
from shortener.checker.messages.checking import check_message, parts_of_file
from shortener.checker.messages.parts import Kind, Part


@pytest.fixture
def check_file(db):
    def check(data, name="upload"):
        return message_as_json(check_message(parts_of_file(ContentFile(data, name))))

    return check


@pytest.fixture
def check_html(db):
    return lambda html: message_as_json(check_message([Part(Kind.HTML, html)]))
