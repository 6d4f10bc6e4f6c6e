"""The error that a user can act on."""


class OptretError(Exception):
    """A problem with the input, shown as its cause and its remedy and never as a traceback."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}"


class TimeLimitError(OptretError):
    """A user's query was stopped. It would most likely run as long in every other partition."""
