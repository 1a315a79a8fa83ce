from shortener.accounts.models import *  # noqa: F403
from shortener.api.yourls.models import *  # noqa: F403
from shortener.links.models import *  # noqa: F403
from shortener.moderation.models import *  # noqa: F403
from shortener.preview.models import *  # noqa: F403
from shortener.redirects.models import *  # noqa: F403
from shortener.transfer.models import *  # noqa: F403
