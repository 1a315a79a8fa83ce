"""Who is asking. Every function that creates or changes a link takes an `Actor`."""

from dataclasses import dataclass, field

from django.http import HttpRequest

from shortener.identity.models import ApiToken, User


@dataclass(frozen=True)
class Actor:
    user: User | None = None
    # The client's IP address. It is used only for rate limits, and is never stored.
    address: str = ""
    # This names who acts when it is not a visitor or member: the operator at a command line, or
    # Plainlink itself.
    system: str = ""
    # The API token with which a member calls. It may allow less than the member can do.
    token: ApiToken | None = None
    # The secret of a manage link, which lets its holder see, delete and claim that one link.
    manage_secret: str = field(default="", repr=False)

    @classmethod
    def of(cls, request: HttpRequest, *, manage_secret: str = "") -> "Actor":
        user = request.user if isinstance(request.user, User) else None
        return cls(user, request.META.get("REMOTE_ADDR", ""), manage_secret=manage_secret)

    @classmethod
    def visitor(cls, request: HttpRequest) -> "Actor":
        """The sender of a request as an anonymous visitor, even if they are signed in."""
        return cls(None, request.META.get("REMOTE_ADDR", ""))

    @property
    def is_anonymous(self) -> bool:
        return self.user is None and not self.system

    @property
    def is_moderator(self) -> bool:
        if self.system:
            return True
        user = self.user
        return bool(user and not user.suspended_at and user.has_perm("shortener.moderate_link"))


OPERATOR = Actor(system="command line")
AUTOMATIC = Actor(system="automatic")
