"""Draft cues from the history: from reverts, repeated fixes, decision records and files that change together.

Each cue is tried on the local backend first, and is shown with the evidence that it brings. No model is called.
"""

import argparse
import json
import os
import sys
from typing import Any

from memhooks.commands import _arguments
from memhooks.core.config import load_settings
from memhooks.core.errors import MemHooksError, UsageError
from memhooks.core.redact import printable
from memhooks.core.repo import Repo, find_repo
from memhooks.hookfile.entries import CUES
from memhooks.maintain import writer
from memhooks.maintain.suggest import writing
from memhooks.maintain.suggest.choosing import suggest
from memhooks.maintain.suggest.model import Suggestion

EXAMPLES = """\
memhooks suggest
memhooks suggest src/billing --write"""

_LABELS = {CUES: "cue", "entities": "entity", "exclude": "exclude"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", metavar="PATH", help="only this directory and those under it")
    parser.add_argument(
        "--write", action="store_true", help="add the drafts to hook files, making those that are missing"
    )
    parser.add_argument("--format", choices=["text", "json"], default="text")


def run(args: argparse.Namespace) -> int:
    repo, below = _arguments.locate(args.path) if args.path else (find_repo(os.getcwd()), "")
    if not os.path.isdir(repo.absolute(below)):
        raise UsageError(f"{args.path}: no such directory")
    if not repo.git_dir:
        raise MemHooksError(f"{repo.root} is not in a git repository, so there is no history to draft from")
    drafts = suggest(repo, load_settings(repo), below)
    if args.write:
        for folder in drafts:  # a file that we must refuse stops the job before any is changed
            writer.read(repo, writing.source_for(repo, folder))
        for folder, suggestions in drafts.items():
            writing.write(repo, folder, suggestions)
    files = [_described(repo, folder, suggestions) for folder, suggestions in drafts.items()]
    if args.format == "json":
        print(json.dumps({"written": args.write, "hook_files": files}, indent=2, ensure_ascii=False))
        return 0
    print(printable("".join(map(_as_text, files))), end="", flush=True)
    if not files:
        print("Nothing to suggest: the history shows no revert, repeated fix or decision that still lacks a cue.")
    else:
        print("Written; review and commit what you keep." if args.write else "Add these with --write.", file=sys.stderr)
    return 0


def _described(repo: Repo, folder: str, suggestions: list[Suggestion]) -> dict[str, Any]:
    described: dict[str, Any] = {"path": writing.source_for(repo, folder)} | {key: [] for key in _LABELS}
    for each in suggestions:
        evidence = [{"id": one.id, "source": one.source, "date": one.date, "title": one.title} for one in each.evidence]
        described[each.key].append({"value": each.text, "kind": each.kind, "reason": each.reason, "evidence": evidence})
    return described


def _as_text(file: dict[str, Any]) -> str:
    lines = [file["path"]]
    for key, label in _LABELS.items():
        for entry in file[key]:
            lines.append(f"  {label}: {entry['value']}  ({entry['reason']})")
            if key != "entities":  # its cue has shown the evidence
                lines += [f"    {one['source']}, {one['date']}: {one['title']}" for one in entry["evidence"]]
    return "\n".join(lines) + "\n\n"
