"""Does a decision from a wandering conversation arrive whole before the first edit? `python -m benchmarks.decisions`.

The cases in decision_cases/ are model-written, as scripts for examples/talk.py with these additions:

    == PATH: LINE | LINE    a case, and the file that its fix belongs in; or the path alone, and its text indented below
    ? PROMPT                the symptom
    -- DAYS                 a conversation that long ago; a second one amends the first
    ~                       one to three asides, which decide nothing
    «WORDS»                 a piece of the decision, which must arrive word for word

The cases of one file share a project with 100 further conversations of asides, some of which edit the cases' files.
The real hook is given the prompt and a read of the file. An amended case also needs the older excerpt to be marked as
older. A case with no conversation is a control, where the hook should be silent.
"""

import argparse
import json
import os
import random
import re
import statistics
import sys
import tempfile
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from unittest import mock

from huggingface_hub.constants import HF_HUB_CACHE

from benchmarks import deciding, replay
from benchmarks.past import BIN, outside
from examples.agent import Agent
from examples.talk import conversation_of
from memhooks.core.repo import find_repo
from memhooks.local.conversations import kept
from memhooks.local.conversations.exchanges import exchanges_of

SETS = {
    "tuned": (
        *("box_office", "water_meters", "build_tool", "game_server", "lab_data"),
        *("claims", "whiteboard", "home_energy", "tuning", "later"),
    ),
    # Most of their talk is far from the code, and shares few words with it.
    "tuned_distant": ("terse", "meal_boxes", "fleet", "backups", "car_washes", "podcasts", "vets"),
    "held_out": ("held_out_1", "held_out_2", "held_out_3"),  # no rule may be tuned on these
}
CASES = Path(__file__).parent / "decision_cases"
OTHERS = 100
HOST_EXCHANGES = 9
CITED = re.compile(r"(?m)^\d+\. conversation ([\w-]+)#")


@dataclass
class Case:
    name: str
    path: str
    code: str
    prompt: str
    scripts: dict[int, str]  # by their age in days

    @property
    def pieces(self) -> list[str]:
        return re.findall("«(.*?)»", "".join(self.scripts.values()))

    @property
    def kind(self) -> str:
        if not self.scripts:
            return "control"
        is_opened = re.search(rf"(?m)^(read|edit|refused) {re.escape(self.path)}", "\n".join(self.scripts.values()))
        return "file opened" if is_opened else "file not opened"


Talk = Callable[[list[Case], random.Random], Iterator[kept.Conversation]]


def cases_in(name: str) -> Iterator[Case]:
    for number, text in enumerate((CASES / f"{name}.txt").read_text("utf-8").split("\n== ")[1:]):
        head, *talks = re.split(r"\n-- (\d+)\n", text)
        place, prompt = head.split("\n? ")
        path, code = re.split(": |\n", place, maxsplit=1)
        code = textwrap.dedent(code) if "\n" in place else code.replace(" | ", "\n\n")
        scripts = dict(zip(map(int, talks[::2]), talks[1::2], strict=True))
        yield Case(f"{name}-{number}", path, code + "\n", prompt.strip(), scripts)


def _between_asides(script: str) -> list[str]:
    return re.sub("[«»]", "", f"\n{script}").split("\n~")


def conversations(cases: list[Case], chance: random.Random) -> Iterator[kept.Conversation]:
    asides = (CASES / "asides.txt").read_text("utf-8").split("\n\n")[1:]
    for case in cases:
        for days, script in case.scripts.items():
            first, *rest = _between_asides(script)
            unused = chance.sample(asides, len(asides))
            wandering = ("\n".join([*(unused.pop() for _ in range(chance.randint(1, 3))), part]) for part in rest)
            yield conversation_of("\n".join([first, *wandering]), f"{case.name}-{days}", days)
    for number in range(OTHERS):
        path = chance.choice(cases).path
        chore = f"U: add a docstring to {path}\nread {path}\nA: Added.\nedit {path}: '''Helpers, take {number}.'''"
        script = "\n".join(chance.sample([chore, *chance.sample(asides, 6)], 7))
        yield conversation_of(script, f"other-{number}", chance.uniform(8, 90))


def among(real: Sequence[kept.Conversation]) -> Talk:
    """As `conversations`, but a case's asides are the first exchanges of a real one, and the others are real too."""
    exchanges = [_exchanges_in(conversation) for conversation in real]
    hosts = [one for one in exchanges if len(one) >= HOST_EXCHANGES]

    def talk(cases: list[Case], chance: random.Random) -> Iterator[kept.Conversation]:
        for case in cases:
            for days, script in case.scripts.items():
                first, *rest = (conversation_of(part, "").turns for part in _between_asides(script))
                host = iter(chance.choice(hosts))
                for part in rest:
                    first += [*chain.from_iterable(islice(host, chance.randint(1, 3))), *part]
                yield _dated(first, f"{case.name}-{days}", days)
        for number, other in enumerate(chance.sample(real, min(OTHERS, len(real)))):
            yield _dated(other.turns, f"other-{number}", chance.uniform(8, 90))

    return talk


def _exchanges_in(conversation: kept.Conversation) -> list[list[kept.Turn]]:
    return [conversation.turns[one.number - 1 : max([one.number, *one.replies])] for one in exchanges_of(conversation)]


def _dated(turns: list[kept.Turn], id: str, days_ago: float) -> kept.Conversation:
    conversation = conversation_of("", id, days_ago)
    conversation.turns = [*map(copy, turns)]
    for at, turn in enumerate(conversation.turns):
        turn.time = conversation.started + at
    return conversation


def outcome(case: Case, agent: Agent) -> dict[str, float]:
    given = f"{agent.prompt(case.prompt)}\n{agent.read(case.path)}"
    is_ordered = len(case.scripts) < 2 or bool(re.search(rf"{case.name}-{max(case.scripts)}#.*\[older", given))
    missing = [piece for piece in case.pieces if piece not in given]
    if missing or not is_ordered:
        print(f"  {case.name} {case.path}: {missing or 'not marked as older'}", file=sys.stderr)
    strays = [name for name in CITED.findall(given) if not name.startswith(f"{case.name}-")]
    return {
        "whole": bool(case.pieces) and not missing and is_ordered,
        "with other excerpts": bool(strays),
        "tokens": len(given.encode()) / 4,
    }


def lay_out(
    cases: list[Case],
    scratch: Path,
    talk: Iterable[kept.Conversation],
    model: str,
    crowd: Sequence[Case],
    summaries: str,
) -> tuple[Path, dict[str, str]]:
    """The project's root, and the environment in which it has its conversations. The `crowd` adds only files."""
    root = scratch / "work"
    env = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "HOME": str(scratch), "LANG": "C.UTF-8"}
    config = "[defaults]\ndeadline = 30\n" + (f"embeddings = {json.dumps(model)}\n" if model else "") + summaries
    files = {root / case.path: case.code for case in (*crowd, *cases)}
    for file, text in (files | {scratch / ".config/memhooks/config.toml": config}).items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    replay.run(root, "git", "init", "-q")
    with mock.patch.dict(os.environ, env, clear=True):
        for conversation in talk:
            kept.save(find_repo(str(root)), conversation)
    replay.run(root, "memhooks", "init", env=outside() | env | {"HF_HUB_CACHE": HF_HUB_CACHE} if model else env)
    if summaries:
        replay.run(root, "memhooks", "summarise", env=outside() | env)
    return root, env


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--set", choices=SETS, help="report only these cases")
    parser.add_argument("--seed", type=int, default=0, help="picks the asides")
    parser.add_argument("--embeddings", default="", metavar="MODEL", help="turn them on, with this model")
    parser.add_argument("--crowded", action="store_true", help="add the files of all other projects to each")
    parser.add_argument("--summaries", type=Path, metavar="FILE", help="have the model of this [summaries] table write")
    parser.add_argument("--among", type=Path, metavar="CLONE", help="take asides and other talk from its transcripts")
    args = parser.parse_args()
    real = sorted((one for one, *_ in deciding.imported(args.among)), key=lambda one: one.id) if args.among else []
    talk = among(real) if args.among else conversations
    summaries = args.summaries.read_text("utf-8") if args.summaries else ""
    crowd = [case for files in SETS.values() for file in files for case in cases_in(file)] if args.crowded else []
    for name in [args.set] if args.set else SETS:
        by_kind = defaultdict(list)
        for cases in ([*cases_in(file)] for file in SETS[name]):
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                held = talk(cases, random.Random(args.seed))
                root, env = lay_out(cases, Path(scratch), held, args.embeddings, crowd, summaries)
                for case in cases:
                    by_kind[case.kind].append(outcome(case, Agent(root, env)))
        for kind, outcomes in sorted(by_kind.items()):
            totals = {key: sum(one[key] for one in outcomes) for key in ("whole", "with other excerpts")}
            tokens = round(statistics.mean(one["tokens"] for one in outcomes))
            print(json.dumps({"cases": name, "kind": kind, "count": len(outcomes), **totals, "tokens": tokens}))


if __name__ == "__main__":
    main()
