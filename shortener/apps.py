from django.apps import AppConfig


class ShortenerConfig(AppConfig):
    name = "shortener"
    verbose_name = "Plainlink"

    def ready(self) -> None:
        # Importing these connects the receivers that revoke signatures along with tokens, and that
        # tell webhooks of a surge.
        import shortener.api.yourls.signatures
        import shortener.webhooks.queueing  # noqa: F401
        from shortener.site.secret_key.check import start_checking

        start_checking()
