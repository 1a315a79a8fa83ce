"""The exception for a refused request. Pages, APIs and commands all show its message."""


class Refusal(Exception):
    """Why a request cannot be met: a stable code, and a message for people.

    `field` names the input at fault. `status` and `retry_after` are for HTTP responses.
    """

    def __init__(
        self, code: str, message: str, *, field: str = "", status: int = 422, retry_after: int = 0
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.field = field
        self.status = status
        self.retry_after = retry_after


def invalid_field(field: str, message: str) -> Refusal:
    return Refusal(f"invalid-{field.replace('_', '-')}", message, field=field)
