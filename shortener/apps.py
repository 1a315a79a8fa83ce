from django.apps import AppConfig


class ShortenerConfig(AppConfig):
    name = "shortener"
    verbose_name = "Plainlink"

    def ready(self) -> None:
        # Importing it connects the receiver that tells webhooks of a surge.
        import shortener.webhooks.queueing  # noqa: F401
        from shortener.site.secret_key.check import start_checking

        start_checking()
