"""The errors that venule raises on purpose. Each message names its cause in a user's words."""


class VenuleError(Exception):
    """Base of every error that is about the input rather than a fault in venule."""


class UsageError(VenuleError, ValueError):
    """The call itself is wrong: a missing folder, an implausible scale, a malformed table."""


class PhotographError(VenuleError, ValueError):
    """One file cannot be read, or is no colour fundus photograph. A run goes on without it.

    `code` names the kind of cause for programs, and stays when the wording changes.
    """

    def __init__(self, message: str, code: str = "unreadable") -> None:
        super().__init__(message)
        self.code = code


class MissingExtraError(UsageError):
    """A feature needs packages that the plain install leaves out."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f"{feature} needs venule's '{extra}' extra. "
            f'In a checkout of venule, run: pip install ".[{extra}]"'
        )


class RunStoppedError(VenuleError):
    """The disk or the cluster failed. What had finished is stored."""
