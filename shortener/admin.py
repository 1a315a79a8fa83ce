import shortener.accounts.admin
import shortener.links.domains.admin
import shortener.moderation.admin
import shortener.transfer.admin
import shortener.webhooks.admin  # noqa: F401
