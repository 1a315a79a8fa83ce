"""The second kind of trace, for which the browser program opens the page. See docs/browser.md."""
