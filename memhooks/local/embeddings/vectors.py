"""Vectors as signed bytes. Comparing them takes no library: importing NumPy would cost a hook more than it saves."""

from __future__ import annotations

from math import hypot, isfinite
from operator import mul

from memhooks.local.embeddings.choice import UnavailableError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_SIGN_DIGITS = b"1" * 128 + b"0" * 128


def packed(values: Sequence[float]) -> bytes:
    if not (any(values) and all(map(isfinite, values))):
        raise UnavailableError("the model gave an empty vector; choose an embedding model")
    scale = 127 / max(map(abs, values))
    return bytes(round(value * scale) & 0xFF for value in values)


def signs(vector: bytes) -> bytes:
    """One bit per dimension. The fewer bits two vectors differ in, the closer they are likely to be."""
    return int(vector.translate(_SIGN_DIGITS), 2).to_bytes((len(vector) + 7) // 8)


def cosine(first: bytes, second: bytes) -> float:
    """0 for vectors that cannot be compared."""
    ours, theirs = memoryview(first).cast("b").tolist(), memoryview(second).cast("b").tolist()
    lengths = hypot(*ours) * hypot(*theirs)
    return sum(map(mul, ours, theirs)) / lengths if lengths and len(ours) == len(theirs) else 0.0
