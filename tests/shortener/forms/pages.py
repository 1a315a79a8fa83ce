"""Reading a form from a page as a browser would send it."""

from html.parser import HTMLParser

from shortener.accounts.models import CacheEntry


class _Forms(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms, self.select, self.is_chosen = [], None, False

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.forms.append({})
        elif tag == "select":
            self.select = given["name"]
        elif tag == "option" and "selected" in given:
            self.is_chosen = "value" not in given
            if "value" in given:
                self._add(self.select, given["value"])
        elif tag == "input" and "name" in given and given.get("type") != "submit":
            if given.get("type") not in ("checkbox", "radio"):
                self._add(given["name"], given.get("value") or "")
            elif "checked" in given:
                self._add(given["name"], given.get("value", "on"))

    def handle_data(self, text):
        if self.is_chosen:
            self._add(self.select, text)
            self.is_chosen = False

    def _add(self, name, value):
        self.forms[-1].setdefault(name, []).append(value)


def form_on(page, having="csrfmiddlewaretoken"):
    """The fields of the page's last form that has the field `having`."""
    parser = _Forms()
    parser.feed(page.text)
    return [form for form in parser.forms if having in form][-1]


def kept():
    return list(CacheEntry.objects.values_list("value", flat=True))
