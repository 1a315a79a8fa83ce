"""Adding `utm_…` parameters to an address."""

from collections.abc import Mapping
from urllib.parse import quote, unquote_plus

from django.utils.translation import gettext as _

from shortener.core.refusals import invalid_field
from shortener.transfer.reading.records import excerpt


def with_parameters(href: str, parameters: Mapping[str, str]) -> str:
    """Append to the query, and leave every other byte as it is.

    A parameter that the address has already is not repeated. If its value differs, we cannot know
    which one is meant, and refuse.
    """
    resource, hash_sign, fragment = href.partition("#")
    fields = (field.partition("=") for field in resource.partition("?")[2].split("&"))
    present = {unquote_plus(name): unquote_plus(value) for name, _equals, value in fields}
    for name, value in parameters.items():
        if name not in present:
            joint = "&" if "?" in resource else "?"
            if "?" in resource and (resource.endswith("&") or not resource.partition("?")[2]):
                joint = ""
            resource += f"{joint}{quote(name)}={quote(value, safe='')}"
        elif present[name] != value:
            message = _(
                "The address has %(name)s=%(old)s already, but the column says “%(new)s”. "
                "Remove one of the two."
            )
            values = {"name": name, "old": excerpt(present[name]), "new": excerpt(value)}
            raise invalid_field("url", message % values)
    return resource + hash_sign + fragment
