"""The one exception that this package raises."""


class InvalidUrl(ValueError):
    """A refused address: `code` is for programs, `message` for people."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message
