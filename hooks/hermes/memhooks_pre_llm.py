#!/usr/bin/env python3
"""A Hermes shell hook for those who wire scripts by path. It does what `memhooks hook hermes` does.

Any Python can run it: if MemHooks is not installed there, it hands over to the `memhooks` on PATH.
"""

import sys

ARGUMENTS = ["hook", "hermes"]


def main() -> int:
    try:
        from memhooks import cli
    except ImportError:
        import subprocess

        try:
            subprocess.run(["memhooks", *ARGUMENTS], check=False)
        except OSError:
            print("memhooks_pre_llm.py: MemHooks is not installed", file=sys.stderr)
        return 0
    return cli.main(ARGUMENTS)


if __name__ == "__main__":
    sys.exit(main())
