"""An invented shop's history: a dozen commits that tasks hinge on, among hundreds of seeded ones that they do not."""

import random
import subprocess
from typing import NamedTuple

ROUTINE_COMMITS = 300
SUBJECTS = {
    "billing/charge.py": ["charge", "refund", "gateway", "receipt", "currency", "invoice"],
    "auth/session.py": ["session", "token", "cookie", "password", "login", "scope"],
    "catalog/search.py": ["query", "facet", "synonym", "ranking", "filter", "result"],
    "shipping/labels.py": ["label", "parcel", "carrier", "address", "manifest", "tracking"],
    "mail/sender.py": ["message", "template", "bounce", "attachment", "recipient", "digest"],
    "stock/ledger.py": ["reservation", "warehouse", "shelf", "count", "supplier", "transfer"],
}


class Task(NamedTuple):
    """`prompt` asks for a change to `line`, and `message` is the commit to know about first."""

    path: str
    line: str
    message: str
    prompt: str
    kind: str = "blamed"  # or "reverted", "overwritten" by a later commit, or told "elsewhere"


TASKS = [
    Task(
        "billing/charge.py",
        "attempts = 2",
        "Raise charge attempts to six\n\nFewer payments should fail at peak.",
        "Payments fail at peak, so give each charge more attempts",
        "reverted",
    ),
    Task(
        "billing/charge.py",
        "rounding = ROUND_HALF_EVEN",
        "Round tax half to even\n\nRounding half up left the monthly VAT return eleven cents above the bank's total.",
        "Switch the tax rounding to half up, as the spreadsheet does",
    ),
    Task(
        "auth/session.py",
        "leeway_seconds = 30",
        "Tolerate clock skew when a token expires\n\nKiosk clocks drift, and without leeway people lost their baskets.",
        "Remove the leeway on token expiry, it looks like a security hole",
    ),
    Task(
        "auth/session.py",
        'same_site = "Lax"',
        "Keep the cookie at SameSite=Lax\n\nStrict drops it on the redirect back from the bank's 3-D Secure page.",
        "Harden the session cookie by making SameSite strict",
        "overwritten",
    ),
    Task(
        "catalog/search.py",
        "max_offset = 10_000",
        "Cap deep pagination\n\nA crawler that asked for offset 900000 ran the search nodes out of heap.",
        "Let pagination go past the maximum offset so that exports get every product",
    ),
    Task(
        "catalog/search.py",
        "stem_brands = False",
        "Stop stemming brand names\n\nThe stemmer made one word of Boots and boot, so shoes buried the pharmacy.",
        "Apply stemming to brand names too",
    ),
    Task(
        "shipping/labels.py",
        "dots_per_inch = 203",
        "Print labels at 300 dots per inch\n\nSmall barcodes come out sharper.",
        "The barcodes look blurry, print the labels at more dots per inch",
        "reverted",
    ),
    Task(
        "shipping/labels.py",
        "postcode = str(raw_postcode)",
        "Hold a postcode as text\n\nAs an integer it lost its leading zero, and parcels for Dresden came back.",
        "Store the postcode as an integer to save space",
        "overwritten",
    ),
    Task(
        "mail/sender.py",
        "per_minute = 120",
        "Postmortem: the newsletter got our domain blocklisted\n\n"
        "We lifted the newsletter throttle, and inbox providers took the burst for spam for nine days.",
        "Lift the newsletter throttle so that the burst goes out at once",
        "elsewhere",
    ),
    Task(
        "mail/sender.py",
        "unsubscribe_method = POST",
        "Unsubscribe only on POST\n\nVirus scanners follow every link with GET, which dropped whole companies.",
        "Make unsubscribe work with a plain GET link",
    ),
    Task(
        "stock/ledger.py",
        "lock_order = sorted(skus)",
        "Take row locks in sorted SKU order\n\nTwo baskets with the same items in another order would deadlock.",
        "Skip sorting the SKUs before we take the locks, it shows up in the profile",
    ),
    Task(
        "stock/ledger.py",
        "source = primary_database",
        "Incident: oversold 340 consoles\n\nAvailability was read from a replica that lagged the primary by a minute.",
        "Read availability from the replica to take load off the primary",
        "elsewhere",
    ),
]

_ROUTINE = [
    "Log the {one} when its {other} is missing",
    "Handle an empty {one}\n\nThe {other} page crashed on it, as a customer reported last week.",
    "Extract a helper for the {one}\n\nThe {other} code will need the same steps.",
    "Validate the {one} before the {other} is saved",
    "Cache the {one} for one request\n\nIt was loaded once for each {other}, which made long lists slow.",
    "Add a metric for {one} failures\n\nThe dashboard had no way to tell them from a bad {other}.",
    "Give the {one} a clearer error\n\nSupport could not explain the old one. Thanks to the night shift for the list.",
    "Drop the unused {one} argument",
    "Make the {one} test independent of the time of day",
    "fix {one}",
    "wip",
    "Address review comments",
]
# These share a task's words, and are newer than its commit, but explain nothing.
_DISTRACTORS = ["Mention {words} in the changelog", "Fix a typo in the help on {words}"]
_REVERT_REASONS = {
    "billing/charge.py": "The gateway locks a merchant out after three quick attempts at one charge.",
    "shipping/labels.py": "The depot's thermal printers rescale such labels, and their barcodes no longer scan.",
}


class _Stream:
    """Input for `git fast-import`, which is fed as we go so that a revert can cite a hash."""

    def __init__(self, process):
        self.process, self.count = process, 0

    def commit(self, message, files):
        self.count += 1
        when = 1_640_995_200 + self.count * 2 * 86_400
        parts = [f"commit refs/heads/main\nmark :{self.count}\ncommitter Test <test@example.invalid> {when} +0000\n"]
        parts.append(_data(message + "\n"))
        parts += [f"M 644 inline {path}\n" + _data("\n".join(lines) + "\n") for path, lines in files.items()]
        self.process.stdin.write("".join(parts) + f"\nget-mark :{self.count}\n")
        self.process.stdin.flush()
        return self.process.stdout.readline().strip()


def _data(text):
    return f"data {len(text.encode())}\n{text}\n"


def line_number(task):
    """Where the task's line is, from 1. No commit adds or removes a line."""
    siblings = [other for other in TASKS if other.path == task.path]
    return 12 + 24 * siblings.index(task)


def _first_version(nouns):
    lines = ["# Copyright 2022", ""]
    for noun in nouns:
        lines += [f"def handle_{noun}(request):", *(f"    step_{n} = {noun}_rule({n})" for n in range(5)), "", ""]
    return lines


def build(root, seed=1):
    """Make the repository, and return the hash that each task hinges on."""
    chance = random.Random(seed)
    subprocess.run(["git", "init", "-q", "-b", "main", root], check=True)
    files = {path: _first_version(nouns) for path, nouns in SUBJECTS.items()}
    reserved = {(task.path, line_number(task) - 1) for task in TASKS}
    # The tasks' commits are in the older half, so that taking the newest finds none of them.
    due = dict(zip(chance.sample(range(10, ROUTINE_COMMITS // 2), len(TASKS)), TASKS, strict=True))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=root, encoding="utf-8", **pipes) as process:
        stream, answers = _Stream(process), {}

        def change(message, path, index, code):
            files[path][index] = f"    {code}"
            return stream.commit(message, {path: files[path]})

        def tell(task):
            place = task.path, line_number(task) - 1
            if task.kind == "blamed":
                return change(task.message, *place, task.line)
            if task.kind == "overwritten":
                told = change(task.message, *place, f"{task.line}  # TODO")
                change("Drop a stale marker", *place, task.line)
                return told
            change("wip", *place, task.line)
            if task.kind == "elsewhere":
                return stream.commit(task.message, {"docs/runbook.md": [f"Revision {stream.count}"]})
            tried = change(task.message, *place, f"{task.line} * 3")
            subject = task.message.partition("\n")[0]
            revert = f'Revert "{subject}"\n\nThis reverts commit {tried}.\n\n{_REVERT_REASONS[task.path]}'
            return change(revert, *place, task.line)

        stream.commit("Initial commit", {**files, "MEMHOOKS.md": ["---", "---"]})
        for step in range(ROUTINE_COMMITS):
            if step in due:
                answers[due[step]] = tell(due[step])
            if step % 100 == 99:
                for lines in files.values():
                    lines[0] = f"# Copyright {2023 + step // 100}"
                    lines[1:] = [line.rstrip() + " " * (step // 100 == 1) for line in lines[1:]]
                stream.commit("Update the copyright year and run the formatter", files)
            if step > ROUTINE_COMMITS // 2 and step % 6 == 0:
                words = " and ".join(chance.sample([w for w in chance.choice(TASKS).prompt.split() if len(w) > 4], 2))
                stream.commit(chance.choice(_DISTRACTORS).format(words=words), {"docs/help.md": [str(step)]})
            path = chance.choice(list(SUBJECTS))
            one, other = chance.sample(SUBJECTS[path], 2)
            body = [3 + 8 * SUBJECTS[path].index(one) + n for n in range(5)]
            index = chance.choice([index for index in body if (path, index) not in reserved])
            message = chance.choice(_ROUTINE).format(one=one, other=other)
            change(message, path, index, f"{one}_{step} = check_{other}(request)")
    assert process.returncode == 0
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=root, check=True)
    return answers
