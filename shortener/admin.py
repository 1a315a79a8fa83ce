import shortener.accounts.admin
import shortener.moderation.admin
import shortener.site.domains.admin
import shortener.transfer.admin
import shortener.webhooks.admin  # noqa: F401
