"""The command line: each command parses its options, calls one function and prints.

A command imports what it needs inside its function, so that ``--help`` loads no numerical library.
"""

from collections.abc import Sequence

from ecgsig.cli.app import app
from ecgsig.cli.console import fail
from ecgsig.errors import EcgsigError, InputError

FAILED = 1
WRONG_CALL = 2


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command and exit. A deliberate error, or one from the system, becomes one line."""
    try:
        app(arguments, prog_name="ecgsig")
    except (EcgsigError, OSError) as error:
        fail(str(error))
        raise SystemExit(WRONG_CALL if isinstance(error, InputError) else FAILED) from None
