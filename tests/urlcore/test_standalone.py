"""Other projects can use urlcore alone."""

import doctest
import os
import subprocess
import sys
from importlib import import_module

import pytest
from django import forms
from django.core.exceptions import ValidationError
from django.db.migrations.serializer import serializer_factory

import urlcore
from tests.urlcore.data import ROOT
from urlcore import Policy, UrlField, UrlValidator


def test_it_works_without_django_settings_or_the_shortener():
    program = (
        "import sys, urlcore; print(urlcore.anatomy('').analysis.error);"
        "assert 'shortener' not in sys.modules"
    )
    environment = {k: v for k, v in os.environ.items() if k != "DJANGO_SETTINGS_MODULE"}
    output = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, env=environment)
    assert output.startswith(b"Enter an address")


@pytest.mark.parametrize("module", ["analysis", "parsing", "typed.reading", "wrappers.unwrapping"])
def test_the_examples_in_docstrings_hold(module):
    result = doctest.testmod(import_module(f"urlcore.{module}"))
    assert result.attempted
    assert not result.failed


def test_the_field_cleans_to_the_normal_form():
    assert UrlField().clean(" müller.de/?a[]=1 ") == "https://xn--mller-kva.de/?a[]=1"
    assert UrlField(required=False).clean(" ") == ""
    assert UrlField(policy=Policy(["tel"])).clean("tel:1") == "tel:1"
    assert isinstance(UrlField().widget, forms.TextInput)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("", "empty"),
        ("a.org/a\0b", "control-character"),
        ("a.org/100%@ a.org/", "several-urls"),
        ("a%s@b.org", "credentials"),
    ],
)
@pytest.mark.parametrize("check", [UrlField().clean, UrlValidator()])
def test_field_and_validator_keep_the_code_and_message(check, text, code):
    with pytest.raises(ValidationError) as caught:
        check(text)
    assert caught.value.code == code
    assert caught.value.messages == [urlcore.analyze(text).error.message]


def test_the_validator_can_be_written_into_a_migration():
    validator = UrlValidator(policy=Policy({"https", "ftp"}, allow_private=True))
    source, _imports = serializer_factory(validator).serialize()
    assert eval(source, {"urlcore": urlcore}) == validator != UrlValidator()
