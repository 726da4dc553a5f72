"""Finding keys, tokens and passwords by their shape, quickly enough for a hook.

No pattern is run over a whole text. Plain searches find the few places worth a look, so most hooks never import `re`.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from re import Pattern

    Span = tuple[int, int]

_KEY_CHARACTERS = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+/."
_RUNS = bytes(ord("x" if byte in _KEY_CHARACTERS else " ") for byte in range(256))
_SHORTEST_RUN = b"x" * 16
_PLAIN_CHARACTERS = b"abcdefghijklmnopqrstuvwxyz_-+/."

# Keys that their issuer marks, or that have a form of their own.
_MARKED = r"""(?x)(?:(?<![A-Za-z0-9])|(?<=\\[nt]))(?:
    (?:AKIA|ASIA|ABIA|ACCA)[0-9A-Z]{16}\b | LTAI\w{16,20}\b | AIza[\w-]{35} | ya29\.[\w.-]{20,} | 1//0[\w-]{30,}
  | (?:gh[pousr]_|github_pat_)\w{20,} | (?:gl[a-z]{2,5}-(?=[\w-]{0,30}[A-Z])|pypi-AgE)[\w.-]{18,}[\w-]
  | (?:xox[a-z][.-]|xapp-\d)[\w.-]{10,}\w | (?:[sr]k_(?:live|test|prod)|whsec)_[\w+/]{12,}=*
  | (?<![_-])(?:sk-|m0-|hch-|hsk_|GOCSPX-|sq0[a-z]{3}-|NRA[A-Z]-|PMAK-|xkeysib-|tskey-|sb_secret_|figd_|ATATT|dckr_
    |pscale_tkn_|rzp_live_|AKCp|cmVmd)
    (?=[\w-]{0,200}[\dA-Z])[\w-]{20,}=*
  | (?:npm|hf)_[A-Za-z0-9]{30,} | AGE-SECRET-KEY-1\w{50,} | (?:SG|hv[sbr]|dp\.[a-z]{2,5}|dt0c01)\.[\w-]{20}[\w.-]*[\w-]
  | (?:dapi|SK|key-|pul-)[0-9a-f]{32,40}\b | [0-9a-f]{32}-us\d\d?\b
  | (?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,} | [MNO][\w-]{22,27}\.[\w-]{6}\.(?=[\w-]{0,40}\d)[\w-]{27,}
  | (?<!_)(?!sha|md5|id_|rev_|ref_|hash|blob|tree|commit|build|cache|test|tmp|run_|job_|file|user|trace|req_)
    [a-z][a-z0-9]{1,9}_(?:[a-z0-9]{1,5}_)?[0-9a-f]{32,}(?:_\w+)?\b(?!\.\w)
)"""
_RANDOM_PART = r"[A-Za-z0-9]{20,}"
# What stands before a value that only looks like a key: a checksum, a public key, an address, or the id of a message.
_HARMLESS_LEAD = (
    r"(?i)(?:(?:sha-?\d*|md5|h1|hash|sum|digest|integrity|fingerprint|etag|base64|public.?key|\bid|[a-z]_id)\W{1,6}"
    r"|ssh-\w+ |nistp\d+ |://\S*)\Z"
)
_HARMLESS_START = ("sha1-", "sha256-", "sha384-", "sha512-", "toolu_", "call_", "msg_", "req_", "session_", "_Z", "//")

# Each is tried where its hint starts, in any letter case. Group 1 is the secret.
_IN_CONTEXT = {
    "-----begin ": r"(?s)(-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----.*?(?:-----END [A-Z\d ]{1,50}-----|\Z))",
    "://": r"""(?x)://(?: [^\s/:@"'\[]{0,100}:(?!\d*/|[$<{%*\[][^@]*[>}\]*s]@|\$[A-Z_]+@)([^\s"']{2,200})@(?=[\w\[$<{])
        | ((?=[a-z]*\d)\w{20,200})@
        | (?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks|[\w.]+\.office\.com/webhookb2)/([\w/@-]{20,}) )""",
    ":aa": r"(?<=\d{6}):(AA[\w-]{30,})",
    "bearer ": r"(?i)bearer +((?=[\w.~+/-]{0,200}\d)[\w.~+/-]{16,}=*)",
    "authorization": r"""(?i)authorization[\\"'\]]*\ ?[:=,][ \\"']*(?:basic|token|bot|api-?key) +([\w.~+/-]{12,}=*)""",
    "cookie:": r"(?i)cookie: *((?=[^\n]{0,500}=[\w%.-]{16})[\w.-]+=[^\n\"']+)",
    "sig=": r"(?<=[?&;])sig=([\w%+/]{20,}=*)",
    "identified by ": r"(?i)identified by '([^'\n]{3,200})'",
    "curl ": r"""curl (?:[^\n]|(?<=\\)\n){0,500}?(?<= )(?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])"""
    r"""["']?[^\s:]{0,100}:(?![$<{\[]|pass(?:w(?:or)?d)?\b)([^\s"'`]{2,200})""",
    "mysql": r"""mysql\w* [^\n]{0,200}?(?<= )-p["']?(?![$<{\[])([^\s"'`]{3,200})""",
    "sshpass ": r"""sshpass -p ?["']?(?![$<{\[])([^\s"'`]{3,200})""",
    " login ": r""" login (?:[^\n]{0,200}? )??(?:-p|password) ["']?(?![$<{\[]|[a-z]+ [a-z])([^\s"'`]{6,200})""",
    "redis-cli ": r"""redis-cli (?:[^\n]{0,200}? )??-a ["']?(?![$<{\[])([^\s"'`]{3,200})""",
}

_NAME_HINTS = ("pass", "pwd", "_pw", "-pw", "secret", "token", "key", "auth", "credential")
# The rest of a name, what ties it to a value in any common language, and the value.
_ASSIGNMENT = r"""(?x)[\w-]{3,40}+
    (?P<tie> :?(?:\*\*|__)(?:(?<=:..)|:) | [*`]{0,2}\ {1,40}\|(?=\ [^\s|]{1,200}\ +\|)
      | (?:\\*["'`])?\]? (?:(?::\ ?|\ )&?(?i:str|string|SecretStr|bytes)\b)?
        [ \t]{0,20} (?::=|=>|\?=|=(?!=)|:(?!:))
      | ["']\s{1,20}value= | \\*["'],(?:\ ?["']value["']:)?(?=\ ?\\*["']) | \n\ {1,20}value: | >(?=\w|[^<\n]{1,500}</)
      | \((?=["']) | \ is:?(?=\ ) | (?=\ ) ) [ \t]{0,20}
    (?: [bru]?(?P<quote>(?P<triple>"{3}|'{3})|\\*["'`]) (?(triple)\s{0,40}+) (?P<quoted>[^\n]{1,2000}?)
        (?(triple)\s{0,40}+) (?P=quote)
      | (?:\\*["'])?(?P<bare>[^\s"'`<\\]{2,100}) )"""
# A bare value is judged by its start, since a long one can hold many names, each with a value that runs to its end.
_REST_OF_VALUE = r"""[^\s"'`<\\]{0,2000}"""
_AFTER_VALUE = r"[;&,]\w[\w ]{0,100}=.*|(?<![.,;:)}\]])[.,;:)}\]]+$"
_PASSWORD_NAME = (
    r"(?:passw(?:or)?d|passphrase|passcode|(?<![a-z])pass|[_-]pwd?|pwd(?==)|(?:db|require|store|key)pass)\d?=?$"
)
_KEY_NAME = (
    r"(?:secret|token|credentials?|(?:api|access|secret|private|account|auth|app|client|master|license|signing"
    r"|encryption|subscription|admin|service|shared|session|role)[_-]?key)(?:[_-](?:base|value|data|prod|live|\d))?=?$"
)
_HARMLESS_NAME = (
    r"(?:cache|public|pub|primary|foreign|sort|partition|idempotency|host|gpg|node|object)[_-]?key|author"
    r"|[_-](?:id|name|file|path|url|hash|type|sha\d*|digest)=?$"
)
_PLACEHOLDER = (
    r"(?i)\$[{(]|\$[a-z_]+$|\$env:|[<{\[]|%[sv]$|%\(|%\w+%$|#\{|[*.x…]+$|~?\.{0,2}/[a-z]+[/.]|https?://|arn:"
    r"|your[_ -]|(?:true|false|none|null|nil|undefined|string|required|optional|password)$"
)
_CODE = (
    r"[&*!@]?[A-Za-z_][\w:]*(?:(?:\??\.|->)[A-Za-z_]\w*)*(?:!?[(\[].*|\{\}?)$"
    r"|[&*]?[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+!?$"
)
_WORDS = r"(?!(?:\D*+\d++){2})[&*_-]*(?:(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}(?![a-z]))\d{0,3}+[ _./:-]{0,2})++$"
_AFTER_A_FLAG = "option options flag flags argument switch parameter is was and or to for in on with when as the now"
_NAME_CHARACTERS = _KEY_CHARACTERS.decode().rstrip("+/.")
_NAME_AND_TIE = 60  # a name this near the end of one secret may have its value after it
_HINTS = [*_IN_CONTEXT, *_NAME_HINTS]
_compiled: dict[str, Pattern[str]] = {}


def credential_spans(text: str) -> list[Span]:
    """Where the text holds something shaped like a key, token or password: in order, and not overlapping."""
    data = text.encode("ascii", "replace")  # one byte for each character, so that positions agree
    found = [span for run in unusual_runs(data) for span in _keys_in(text, *run)]
    lowered = data.lower().decode()
    for hint in _HINTS:
        if hint in lowered:
            for start in _places(lowered, hint):
                if found and found[-1][0] <= start < found[-1][1] - _NAME_AND_TIE * (hint not in _IN_CONTEXT):
                    continue
                if hint not in _IN_CONTEXT:
                    found += _value_named_at(text, start)
                elif match := _pattern(_IN_CONTEXT[hint]).match(text, start):
                    found.append(match.span(match.lastindex or 0))
    return merged(found) if found else []


def unusual_runs(data: bytes) -> Iterator[Span]:
    """The long words that are more than small letters and punctuation. A text without one holds no issued key."""
    runs, end = data.translate(_RUNS) + b" ", 0
    while (start := runs.find(_SHORTEST_RUN, end)) >= 0:
        end = runs.find(b" ", start)
        if len(data[start:end].translate(None, _PLAIN_CHARACTERS)) > 4:
            yield start, end


def merged(found: Iterable[Span]) -> list[Span]:
    spans: list[Span] = []
    for start, end in sorted(found):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


def is_random(word: str) -> bool:
    """Whether it changes between capitals, small letters and digits too often to be made of words."""
    if word.islower() or word.isupper():
        return False
    in_words = sum(map(len, _pattern(r"[A-Z]?[a-z]{3,}|\d{4,}|[A-Z]{5,}").findall(word)))
    syllables = sum(map(len, _pattern(r"[A-Z]?(?=[a-z]{0,3}[aeiouy])[a-z]{2,}|\d{4,}").findall(word)))
    return min(in_words, syllables) < 0.55 * len(word)


def _keys_in(text: str, start: int, end: int) -> list[Span]:
    if marked := [key.span() for key in _pattern(_MARKED).finditer(text, start, end + 2)]:
        return marked
    run = text[start:end].rstrip(".")
    if len(run) < 28 or run.islower() or run.startswith(_HARMLESS_START) or text[end : end + 1] == "@":
        return []
    is_base64 = (
        len(run) >= 40 and "." not in run and "-" not in run and "_" not in run and run.count("/") < len(run) / 12
    )
    parts = [run] if is_base64 else _pattern(_RANDOM_PART).findall(run)
    if not any(map(is_random, parts)) or (not is_base64 and _pattern(r"/|\.[a-z]{1,5}$").search(run)):
        return []
    if _pattern(_HARMLESS_LEAD).search(text, max(start - 200, 0), start):
        return []
    return [(start, start + len(run) + text.count("=", end, end + 2) * text.startswith("=", end))]


def _value_named_at(text: str, hint: int) -> list[Span]:
    if _is_verdict(text, hint) or not (match := _pattern(_ASSIGNMENT).match(text, hint)):
        return []
    part = "quoted" if match["quote"] else "bare"
    value, tie = match[part], match["tie"]
    lead = text[max(hint - 40, 0) : hint]
    name = lead[len(lead.rstrip(_NAME_CHARACTERS)) :] + text[hint : match.start("tie")]
    if not match["quote"]:
        if not tie and not name.startswith("--") and len(value) < 16:  # two words of a sentence
            return []
        value = _pattern(_AFTER_VALUE).sub("", value)
    if not _is_secret(name, tie, value, is_quoted=bool(match["quote"]) or text.startswith("</", match.end())):
        return []
    if not match["quote"] and (whole := _pattern(_REST_OF_VALUE).match(text, match.start(part))):
        value = _pattern(_AFTER_VALUE).sub("", whole[0])
    return [(match.start(part), match.start(part) + len(value))]


def _is_verdict(text: str, at: int) -> bool:
    """Whether this is a test runner's `PASS: NAME`, and so no password."""
    if not text.startswith("PASS: ", at):
        return False
    name = text[at + 6 : at + 100].partition("\n")[0].partition(" ")[0]
    is_test = name.startswith(("test_", "test-", "test/", "tests/")) or "_test." in name or ".test" in name
    return text.endswith("--- ", 0, at) or (is_test and text[at - 1 : at] in ("", "\n"))


def _is_secret(name: str, tie: str, value: str, *, is_quoted: bool) -> bool:
    """The plainer the name and its tie to the value, the less the value must look like a secret."""
    if not value or _pattern(_PLACEHOLDER).match(value):
        return False
    spelt = _pattern(r"(?<=[a-z])(?=[A-Z])").sub("_", name).lower() + "=" * (tie == "=" and name != "PWD")
    is_password = bool(_pattern(_PASSWORD_NAME).search(spelt))
    is_key = is_password or bool(_pattern(_KEY_NAME).search(spelt))
    is_variable = name.isupper() and tie == "="
    is_flag = name.startswith("--") and tie in ("", "=")
    is_words = bool(_pattern(_WORDS).match(value))
    has_digit = any(map(str.isdigit, value))
    if " " in value:
        return is_password and (is_variable or is_flag or ("phrase" in spelt and "phrase" not in value))
    if not is_quoted and not is_variable and _pattern(_CODE).match(value):
        return False
    if is_password and is_flag:
        return value not in _AFTER_A_FLAG.split() and value[0] != "-" and not (value.isupper() and is_words)
    if is_key and is_variable and (is_password or len(value) >= 8):
        return len(value) > 1 and not _pattern(r"[a-z_.]+[(\[]").match(value)
    is_assigned = tie.strip() not in ("", "is", "is:") and not tie.endswith(",")
    if is_password and is_quoted and (is_assigned or name == "PASSWORD"):
        return len(value) >= 6 or has_digit or (len(value) > 1 and tie.strip()[-1:] in ("=", ">"))
    if is_password and (tie or (is_quoted and spelt != "pass")):
        is_name = bool(_pattern(r"[a-z]+\d*(?:-[a-z]+)+$|\w*[pP]ass\w*[a-z]\d?$").match(value))
        return len(value) >= 6 and not is_name and (has_digit or not (is_words or value.isalpha()) or is_random(value))
    if is_words and not (len(value) >= 16 and is_random(value)):
        return False
    if is_key and (is_assigned or is_flag):
        return len(value) >= 7 and not value.isdigit() and (has_digit or (len(value) >= 12 and is_random(value)))
    if len(value) < 16 or not _pattern(r"[\w+/=:~.-]+$").match(value) or _pattern(_HARMLESS_NAME).search(spelt):
        return False
    is_number = bool(_pattern(r"[0-9a-f-]{32,}$|[a-z0-9]{20,}$|[A-Z0-9]{20,}$").match(value)) and has_digit
    return (is_number and (is_key or (is_assigned and name.isupper()))) or (has_digit and is_random(value))


def _places(text: str, hint: str) -> Iterator[int]:
    start = text.find(hint)
    while start >= 0:
        yield start
        start = text.find(hint, start + len(hint))


def _pattern(source: str) -> Pattern[str]:
    if source not in _compiled:
        import re

        _compiled[source] = re.compile(source, re.ASCII)
    return _compiled[source]
