"""Have your model write a summary and observations of each kept conversation. They help to find its turns.

The turns are redacted, and sent only to the models under `[summaries]` in your own config. Those that a model has read
are not sent again. Where none answers, the summary is put together by rule, and the exit status is 1.
"""

import argparse
import os
import sys
from contextlib import closing

from memhooks.core.config import config_path, load_settings
from memhooks.core.errors import MemHooksError
from memhooks.core.locks import Lock, is_held
from memhooks.core.redact import printable
from memhooks.core.repo import Repo, find_repo
from memhooks.local.conversations import kept
from memhooks.routing.display import count
from memhooks.store import conversations
from memhooks.store.summaries import writing
from memhooks.store.summaries.models import models_of
from memhooks.store.summaries.writing import Work

EXAMPLES = """\
memhooks summarise --dry-run
memhooks summarise 2e84a70f --again
memhooks search --type observation"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="a conversation; without any, all that are not up to date")
    parser.add_argument("--again", action="store_true", help="start over, as for a better model")
    parser.add_argument("--dry-run", action="store_true", help="say what would be read, and send nothing")


def run(args: argparse.Namespace) -> int:
    repo = find_repo(os.curdir)
    settings = load_settings(repo)
    models = models_of(settings)
    if not kept.stamps(repo):
        raise MemHooksError("no conversations are kept for this project; run `memhooks import` or `capture on` first")
    lacking = [f"{config_path()} names no model under [summaries], so none is asked"] * (not models)
    _warn([*settings.warnings, *lacking])
    if args.dry_run:
        works = _chosen(repo, args.ids, again=args.again)
        turns = count(sum(work.turns_left for work in works), "turn")
        reader = models[0].name if models else "rule"
        print(printable(f"Would summarise {turns} of {count(len(works), 'conversation')}, by {reader}."))
        return 0
    if is_held(writing.lock_path(repo)):
        _warn(["waiting for another process that is writing summaries"])
    unfinished, told = 0, {""}
    with Lock(writing.lock_path(repo), wait=3600):
        if not (works := _chosen(repo, args.ids, again=args.again)):
            print("Nothing new to summarise.")
        with closing(writing.summarise(repo, models, works)) as done:
            for work in done:
                unfinished += bool(work.turns_left)
                print(printable(f"{work.conversation.id}#summary  {_outcome(work)}"), flush=True)
                _warn(faults := [model.fault for model in models if model.fault not in told])
                told.update(faults)
    if models and unfinished:
        raise MemHooksError(f"no model finished {count(unfinished, 'conversation')}; run this again to go on")
    return 0


def _chosen(repo: Repo, ids: list[str], *, again: bool) -> list[Work]:
    if not ids:
        return writing.open_work(kept.stamps(repo), again=again)
    works = [writing.work_on(path, again=again) for path in {conversations.path_for(repo, id): 0 for id in ids}]
    return [work for work in works if work.turns_left]


def _outcome(work: Work) -> str:
    if work.to_reach > len(work.conversation.turns) - work.turns_left:
        return "left as it was"
    if not work.parts:
        return "put together by rule"
    observations = count(sum(len(part.observations) for part in work.parts), "observation")
    left = f", {count(work.turns_left, 'turn')} left" if work.turns_left else ""
    return f"[model-written, {observations}{left}] {work.parts[-1].headline}"


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        print(f"memhooks: {printable(warning)}", file=sys.stderr)
