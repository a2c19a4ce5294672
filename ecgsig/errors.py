"""The exceptions that ecgsig raises on purpose."""


class EcgsigError(Exception):
    """Root of every deliberate error. Its one-line message names the file, the cause and the way out."""


class InputError(EcgsigError, ValueError):
    """An argument or an array cannot be used as given."""


class ReadError(EcgsigError):
    """A file is missing, damaged, ambiguous or beyond a stated limit."""


class NoEcgError(ReadError):
    """A recording is sound but holds no ECG."""


class ModelError(EcgsigError):
    """A model file is damaged, foreign or from a later release."""
