"""Making mails, and checking them in this process."""

from email.message import EmailMessage

from shortener.checker.expansion import message_as_json
from shortener.checker.messages.checking import check_message
from shortener.checker.messages.files import File
from shortener.checker.messages.readers.table import parts_of


def check(data, name=""):
    data = data.encode() if isinstance(data, str) else bytes(data)
    return message_as_json(check_message(list(parts_of(File(data, name)))))


def mail(text="Hello", sender="Ann <ann@sender.org>", subject="Hello"):
    message = EmailMessage()
    message["From"], message["Subject"] = sender, subject
    message.set_content(text)
    return message


def with_attachment(data, name, media_type="application/octet-stream"):
    message = mail()
    message.add_attachment(data, *media_type.split("/"), filename=name)
    return message
