"""The error that a user can act on."""


class OptretError(Exception):
    """A problem with the input, shown as its cause and its remedy and never as a traceback."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}"
