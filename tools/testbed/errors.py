"""How the testbed's commands fail."""

from __future__ import annotations

import signal
import sys
import traceback
from typing import Callable, NoReturn

CANNOT_CHECK = 2


class TestbedError(Exception):
    """The check cannot be made. The message is for the user."""


def exit_with(main: Callable[[], int]) -> NoReturn:
    """Runs a command. A signal unwinds it, so that it ends the processes that it started."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        sys.exit(main())
    except (TestbedError, OSError) as error:
        print(f"testbed: {error}", file=sys.stderr)
    except Exception:  # Python's own status for it would read as a verdict.
        traceback.print_exc()
    sys.exit(CANNOT_CHECK)
