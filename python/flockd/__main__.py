"""The `flockd` command, which is also `python -m flockd`."""

import signal
import sys

from . import _engine


def main() -> int:
    """Carries out the command line, and gives its exit status."""
    # Python's handler only takes note of Ctrl-C, for when Python code next runs.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _engine.main(["flockd", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
