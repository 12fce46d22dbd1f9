"""Everything that goes wrong through a user's input. Each message names a cause and a remedy."""


class AdaptShotError(Exception):
    """A problem that the user can mend, so commands and panels show it without a traceback."""


class InputError(AdaptShotError, ValueError):
    """An argument, a label or a table that cannot be used."""


class PhotoError(AdaptShotError):
    """A photo, or a folder of photos, that cannot be read."""


class ProjectFileError(AdaptShotError):
    """A saved file that cannot be read or written."""


class EncoderError(AdaptShotError):
    """An encoder file that cannot be used."""


class DeviceError(AdaptShotError):
    """The device that was asked for is not available."""


class AdaptShotWarning(UserWarning):
    """Part of the work was set aside and the rest went on."""
