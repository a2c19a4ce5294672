"""The exceptions that ecgsig raises on purpose."""


class EcgsigError(Exception):
    """Root of every deliberate error. Its one-line message names the file, the cause and the way out.

    Examples
    --------
    >>> import ecgsig
    >>> try:
    ...     ecgsig.read("missing.edf")
    ... except ecgsig.EcgsigError as error:
    ...     print(error)
    missing.edf...
    """


class InputError(EcgsigError, ValueError):
    """An argument or an array cannot be used as given.

    Examples
    --------
    >>> import ecgsig
    >>> ecgsig.label([0.0] * 3600)  # The sampling rate is missing.
    Traceback (most recent call last):
    ecgsig.errors.InputError: ...
    """


class ReadError(EcgsigError):
    """A file is missing, damaged, ambiguous or beyond a stated limit.

    Examples
    --------
    >>> import ecgsig
    >>> ecgsig.read("missing.edf")
    Traceback (most recent call last):
    ecgsig.errors.ReadError: ...
    """


class NoEcgError(ReadError):
    """A recording is sound but holds no ECG.

    Examples
    --------
    >>> import pandas as pd
    >>> import ecgsig
    >>> pd.DataFrame({"RESP": [0.1, 0.2] * 500}).to_csv("breathing.csv", index=False)
    >>> ecgsig.read("breathing.csv", fs=100)
    Traceback (most recent call last):
    ecgsig.errors.NoEcgError: ...
    """


class ModelError(EcgsigError):
    """A model file is damaged, foreign or from a later release.

    Examples
    --------
    >>> import ecgsig
    >>> ecgsig.load_model(f"{ecgsig.SAMPLE}.dat")
    Traceback (most recent call last):
    ecgsig.errors.ModelError: ...
    """
