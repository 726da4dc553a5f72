"""Keeping private spans, credentials and terminal escapes out of everything that leaves us."""

from __future__ import annotations

REDACTED = "[redacted]"
PRIVATE_TAG = r"(?i)<(/?)private(?:\s[^<>]{0,100})?>"

_UNPRINTABLE = dict.fromkeys(
    [*range(9), *range(11, 32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A), 0xFEFF]
) | dict.fromkeys([0x0B, 0x0C, 0x85, 0x2028, 0x2029], "\n")

# Each pattern is compiled only for text that holds one of its hints, so most hooks never import `re`.
# Group 1, where there is one, is the secret; otherwise the whole match is.
_CREDENTIALS: tuple[tuple[tuple[str, ...], str], ...] = (
    (
        ("private key",),
        r"(?s)-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----.*?(?:-----END [A-Z ]{1,50}-----|\Z)",
    ),
    (("akia", "asia"), r"\b(?:AKIA|ASIA)[0-9A-Z]{16}\b"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"\b(?:gh[pousr]_|github_pat_)\w{20,}"),
    (("glpat-", "xox", "pypi-"), r"\b(?:glpat-|xox[abeprs]-|pypi-AgE)[\w-]{10,}"),
    (("sk-", "m0-", "hch-", "hsk_"), r"(?<![\w-])(?:sk-|m0-|hch-|hsk_)(?=[\w-]{0,200}[\dA-Z])[\w-]{20,}"),
    (("k_live_", "k_test_", "whsec_"), r"\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{12,}"),
    (("aiza", "npm_", "hf_"), r"\b(?:AIza[\w-]{35}|npm_[A-Za-z0-9]{36}|hf_[A-Za-z0-9]{30,})"),
    (("eyj",), r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}"),
    (("hooks.slack.com",), r"hooks\.slack\.com/services/([\w/]{20,})"),
    (("://",), r"://[^\s/:@]{0,100}:([^\s/]{3,200})@"),
    (("bearer ",), r"(?i)\bbearer +((?=[\w.~+/-]{0,200}\d)[\w.~+/-]{16,}=*)"),
    (("authorization",), r"(?i)\bauthorization: *(?:basic|token) +([\w.~+/-]{12,}=*)"),
    (
        ("passw", "secret", "token", "key"),
        r"(?i)(?:passw(?:or)?d|secret|token|(?:api|access|secret|private)[_-]?key)[\"']?[ \t]{0,8}[=:][ \t]{0,8}[\"']?"
        r"(?![a-z]+\d*(?:-[a-z]+)+\b|(?<=token.)\d+\b)((?=[\w.~+/=@!#%^&*-]{0,200}\d)[\w~+/@!#%^&*-][\w.~+/=@!#%^&*-]{5,}[\w~+/=@!#%^&*-])",
    ),
    (("passw", "secret", "token", "_key"), r"(?:PASSW(?:OR)?D|SECRET|TOKEN|API_KEY)=[\"']?([^\s\"'$<{\[]{8,200})"),
    (("passw",), r"(?i)passw(?:or)?d[\"']?[ \t]{0,8}[=:][ \t]{0,8}[\"']([^\s\"'$<{]{6,200})[\"']"),
)
_BY_HINT = [(hint, pattern) for hints, pattern in _CREDENTIALS for hint in hints]


def scrub(text: str) -> str:
    """The text as it may reach a pack, a backend, a log or a committed file."""
    text = strip_private(printable(text))
    for start, end in reversed(credential_spans(text)):
        text = text[:start] + REDACTED + text[end:]
    return text


def printable(text: str) -> str:
    """The text without terminal escapes or control characters other than tab and newline, and encodable as UTF-8."""
    if text.replace("\n", "").isprintable():
        return text
    if "\x1b" in text:
        import re

        # The whole sequence: what is left of a colour code would stick to the next word, and hide a key.
        text = re.sub(r"\x1b\[[\d;?]{0,40}[A-Za-z]", "", text)
    return text.translate(_UNPRINTABLE).encode("utf-8", "replace").decode()


def strip_private(text: str) -> str:
    """The text without its `<private>` spans, in any letter case. They nest, and an unclosed one runs to the end."""
    if "<private" not in text.lower():
        return text
    import re

    kept, depth, start = [], 0, 0
    for tag in re.finditer(PRIVATE_TAG, text):
        if not depth:
            kept.append(text[start : tag.start()])
        depth = max(depth - 1, 0) if tag[1] else depth + 1
        start = tag.end()
    rest = "".join(kept) + ("" if depth else text[start:])
    return re.split(PRIVATE_TAG, rest, maxsplit=1)[0]  # a tag that the cuts put together


def credential_spans(text: str) -> list[tuple[int, int]]:
    """Where the text holds something shaped like a key, token or password: in order, and not overlapping."""
    lowered = text.lower()
    patterns = {pattern for hint, pattern in _BY_HINT if hint in lowered}
    if not patterns:
        return []
    import re

    found = sorted(match.span(match.lastindex or 0) for pattern in patterns for match in re.finditer(pattern, text))
    spans: list[tuple[int, int]] = []
    for start, end in found:
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans
