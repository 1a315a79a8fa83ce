"""Faults that a browser sees in our pages and that no assertion on their content would."""

from urllib.parse import urlsplit


class Watch:
    def __init__(self):
        # The path prefix of each of our servers, by port. Other ports are destinations.
        self.prefixes = {}
        self.faults = []

    def attach(self, context):
        context.on("console", self._console_message)
        context.on("weberror", self._script_error)
        context.on("request", self._request)
        return context

    def _console_message(self, message):
        if "Content Security Policy" in message.text and self._is_ours(message.page):
            self.faults.append(f"CSP violation on {message.page.url}: {message.text}")

    def _script_error(self, event):
        if self._is_ours(event.page):
            self.faults.append(f"Script error on {event.page.url}: {event.error}")

    def _request(self, request):
        # The server would answer, since a proxy may strip the prefix; a real host would not.
        url = urlsplit(request.url)
        prefix = self.prefixes.get(url.port)
        if prefix and not f"{url.path}/".startswith(f"{prefix}/"):
            self.faults.append(f"Request outside {prefix}: {request.url}")

    def _is_ours(self, page):
        return page is not None and urlsplit(page.url).port in self.prefixes
