"""Where the `testbed` command and `python -m testbed` start."""

import sys


def start() -> None:
    try:
        from testbed.cli import main  # in here, so that Ctrl-C during the imports prints no traceback

        main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    start()
