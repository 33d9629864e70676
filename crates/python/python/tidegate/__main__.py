"""The `tidegate` command."""

import signal
import sys

from . import _native


def main() -> None:
    # The command handles Ctrl-C itself; Python's handler would only note it for later.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(["tidegate", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
