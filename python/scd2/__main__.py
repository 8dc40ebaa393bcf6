"""The `scd2` command."""

import signal
import sys

from . import _native


def main() -> None:
    # The command has a handler of its own, and Python's would not run until it had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(sys.argv))


if __name__ == "__main__":
    main()
