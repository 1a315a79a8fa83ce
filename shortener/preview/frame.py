"""The part of a preview that comes from `base.html`, rendered once for each language."""

from functools import cache

from django.core.signals import setting_changed
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import get_script_prefix
from django.utils.safestring import SafeString
from django.utils.translation import get_language

# No setting can hold this character, so the operator's own texts cannot either.
_GAP = "\0"


def anonymous_frame() -> dict[str, SafeString]:
    """The text around the blocks `title`, `head` and `content`, for `preview/in_frame.html`."""
    return _frame(get_language(), get_script_prefix())


@cache
def _frame(_language: str, _prefix: str) -> dict[str, SafeString]:
    page = render_to_string("preview/empty_frame.html", {"gap": _GAP}, HttpRequest())
    names = ("start", "after_title", "after_head", "end")
    return dict(zip(names, map(SafeString, page.split(_GAP)), strict=True))


setting_changed.connect(lambda **_details: _frame.cache_clear(), weak=False)
