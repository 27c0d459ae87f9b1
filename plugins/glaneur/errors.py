"""Every failure that Glaneur expects. Its message is one line, written for the person who must act."""


class GlaneurError(Exception):
    """Something failed or is unhealthy."""

    exit_status = 1


class InputError(GlaneurError):
    """A command, setting or file given by the user is wrong."""

    exit_status = 2


class ServiceError(GlaneurError):
    """A service that Glaneur stands on is missing, down or refuses us. Work waits in its state."""


class ModelUnavailableError(ServiceError):
    """The model cannot answer for any page, so it is not this page's fault."""


class ConnectorError(GlaneurError):
    """A connector does not load, or the site no longer fits its assumptions."""


class DocumentError(GlaneurError):
    """One document cannot be handled. The error is attached to it, and the others go on."""


class FetchError(DocumentError):
    """A request got no usable answer, and asking again tonight would not help."""


class TransientFetchError(FetchError):
    """A request failed in a way that usually passes."""


class HostBusyError(TransientFetchError):
    """The host must be left alone for now, so no request was sent."""


class CaptureError(DocumentError):
    """A blob cannot be parsed as its format."""


class ReplyError(DocumentError):
    """The model's reply about this page was cut, refused or invalid."""


class CheckError(GlaneurError):
    """A run failed its quality checks, and is held."""


def first_line(error: BaseException) -> str:
    """Return what a library's exception says, without the advice that it prints below."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
