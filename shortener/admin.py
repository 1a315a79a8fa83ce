import shortener.accounts.admin
import shortener.moderation.admin
import shortener.site.domains.admin
import shortener.transfer.admin  # noqa: F401
