"""How many generated credentials are removed, and how many real commit messages are changed.

python -m benchmarks.credentials [CLONE…]
"""

import random
import re
import string
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from pathlib import Path

from memhooks.core.redact import printable, scrub, strip_private
from memhooks.core.scanner import scrub_for_storage

SHAPES = Path(__file__).with_name("credential_shapes.txt")
LATER_SHAPES = Path(__file__).with_name("credential_shapes_later.txt")
_MIXED = string.ascii_letters + string.digits
_ALPHABETS = {
    "hex": "0123456789abcdef",
    "digits": string.digits,
    "lower": string.ascii_lowercase,
    "small": string.ascii_lowercase + string.digits,
    "base32": string.ascii_uppercase + "234567",
    "mixed": _MIXED,
    "urlsafe": _MIXED + "-_",
    "base64": _MIXED + "+/",
    "password": _MIXED + "!#%^*-_",
    "symbols": _MIXED + "!@#$%^&*(-_=+)",
}
_VALUES_PER_SHAPE = 20
_TELLING = 6  # this many characters of a secret in a row count as a leak
_SCRUBBERS = {"in a hook": scrub, "when stored": scrub_for_storage}


def shapes(path: Path = SHAPES) -> list[str]:
    return [line.replace("⏎", "\n") for line in path.read_text(encoding="utf-8").splitlines()[1:]]


def filled(shape: str, chance: random.Random) -> tuple[str, list[str]]:
    """A text of this shape, and the secrets in it. A number, such as an account's, is no secret by itself."""
    secrets = []

    def value(slot: re.Match[str]) -> str:
        if slot[1] == "uuid":
            made = str(uuid.UUID(int=chance.getrandbits(128), version=4))
        else:
            made = "".join(chance.choices(_ALPHABETS[slot[1]], k=int(slot[2])))
        secrets.extend([made] * (slot[1] != "digits"))
        return made

    return re.sub(r"‹(\w+) (\d+)›", value, shape), secrets


def leaks(shown: str, secrets: list[str]) -> bool:
    return any(secret[at : at + _TELLING] in shown for secret in secrets for at in range(len(secret) - _TELLING + 1))


def share_caught(shape: str, scrubber: Callable[[str], str]) -> float:
    chance = random.Random(shape)
    samples = [filled(shape, chance) for _ in range(_VALUES_PER_SHAPE)]
    return sum(not leaks(scrubber(text), secrets) for text, secrets in samples) / len(samples)


def main(clones: list[str]) -> None:
    for path in filter(Path.exists, (SHAPES, LATER_SHAPES)):
        for name, scrubber in _SCRUBBERS.items():
            shares = {shape: share_caught(shape, scrubber) for shape in shapes(path)}
            print(f"{path.name}, {len(shares)} shapes, {name}: {sum(shares.values()) / len(shares):.1%} caught")
        print("".join(f"  {share:4.0%} {shape!r}\n" for shape, share in shares.items() if share < 1), end="")
    for clone in clones:
        log = subprocess.run(["git", "-C", clone, "log", "-z", "--format=%B"], capture_output=True, check=True).stdout
        messages = [strip_private(printable(text)) for text in log.decode(errors="replace").split("\0")[:-1]]
        for name, scrubber in _SCRUBBERS.items():
            started = time.process_time()
            changed = sum(scrubber(message) != message for message in messages)
            speed = len(log) / 1e6 / (time.process_time() - started)
            share = f"{changed} of {len(messages)} messages changed ({changed / len(messages):.3%})"
            print(f"{Path(clone).name}, {name}: {share}, {speed:.0f} MB/s")


if __name__ == "__main__":
    main(sys.argv[1:])
