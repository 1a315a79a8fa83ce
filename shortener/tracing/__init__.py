"""Following the redirects of our own links, by the fetcher or the browser, and what follows."""
