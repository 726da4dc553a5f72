#!/usr/bin/env python3
"""`memhooks init`, `event` and `note`, for set-ups that call a script by this name. With no command, `event`.

Any Python can run it: if MemHooks is not installed there, it hands over to the `memhooks` on PATH.
"""

import sys

COMMANDS = ("init", "event", "note")


def main() -> int:
    arguments = sys.argv[1:] or ["event"]
    if arguments[0] not in COMMANDS:
        wants_help = arguments[0] in ("-h", "--help")
        usage = "usage: memhooks_update.py {init,event,note} ...; each takes --help"
        print(usage, file=sys.stdout if wants_help else sys.stderr)
        return 0 if wants_help else 2
    try:
        from memhooks import cli
    except ImportError:
        return hand_over(arguments)
    return cli.main(arguments)


def hand_over(arguments: "list[str]") -> int:
    import subprocess

    try:
        status = subprocess.run(["memhooks", *arguments], check=False).returncode
    except OSError:
        print("memhooks_update.py: MemHooks is not installed", file=sys.stderr)
        status = 1
    return 0 if arguments[0] == "event" else status


if __name__ == "__main__":
    sys.exit(main())
