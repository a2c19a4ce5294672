"""The command line: each command parses its options, calls one function and prints.

A command imports what it needs inside its function, so that ``--help`` loads no numerical library.
"""

import gc
import io
import sys
from collections.abc import Sequence

from ecgsig.cli.console import fail
from ecgsig.errors import EcgsigError, InputError
from ecgsig.process import tune_process

FAILED = 1
WRONG_CALL = 2


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command and exit. A deliberate error, or one from the system, becomes one line."""
    whole_process = arguments is None
    if whole_process:
        tune_process()
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # For a name that the console cannot show.
    from ecgsig.cli.app import app

    try:
        app(arguments, prog_name="ecgsig")
    except (EcgsigError, OSError) as error:
        fail(str(error))
        raise SystemExit(WRONG_CALL if isinstance(error, InputError) else FAILED) from None
    finally:
        if whole_process:
            gc.freeze()  # Spares the collections at exit.
