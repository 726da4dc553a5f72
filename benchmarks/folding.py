"""What folding saves, loses and costs: `python -m benchmarks.folding CLONE`.

CLONE keeps its real Claude Code transcripts, as for `benchmarks.conversations`. The cases are their shell outputs of
over 4,000 bytes, and `benchmarks/used_lines.py` says which lines of those the agent used. A line is kept if the folded
text holds all of it that was used. The rules were tuned on half of the conversations, chosen by a hash of their ids.

`may be folded` leaves out the kinds of output that stay whole, so its share of the bytes is the most that could be
saved. `succeeded` is those of them that Claude Code lets a hook replace. `sparing only diffs and reads` is what
folding line ranges and searches too would give.

`ends alone` is what a head and a tail would keep in as many bytes as the folded text has.
Time is that of the whole hook on each output that it folds, as a multiple of `python -c pass` in the same venv and run.
"""

import argparse
import hashlib
import json
import statistics
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from pathlib import Path

from benchmarks import timing
from benchmarks.conversations import read_transcripts
from benchmarks.past import Past
from benchmarks.used_lines import Output, long_outputs, telltales
from examples.agent import Agent
from memhooks.fold.archive import new_id
from memhooks.fold.text import fold, holds_diff
from memhooks.runtimes.shell.reading import DIFF, KINDS, READ, text_asked_for

HALVES = ("tuned on", "held out")
FOLDABLE = "may be folded"


def halves(transcripts: dict[str, str]) -> dict[str, list[Output]]:
    """A resumed conversation repeats the calls of an earlier one. Each counts once, and never in both halves."""
    found: dict[str, list[Output]] = {half: [] for half in HALVES}
    seen = set()
    for half, name in sorted((hashlib.sha256(name.encode()).digest()[0] % 2, name) for name in transcripts):
        for output in long_outputs(transcripts[name]):
            if output.call not in seen:
                seen.add(output.call)
                found[HALVES[half]].append(output)
    return found


def kind_of(output: Output) -> str:
    return DIFF if holds_diff(output.text) else text_asked_for(output.command) or FOLDABLE


def as_read(output: Output, spared: Collection[str] = KINDS) -> str:
    folded = None if kind_of(output) in spared else fold(output.text, new_id())
    return folded[0] if folded else output.text


def figures(outputs: Iterable[Output], spared: Collection[str] = KINDS) -> dict[str, object]:
    sums: Counter[str] = Counter()
    for output in outputs:
        text = as_read(output, spared)
        half = len(text) // 2 if text != output.text else len(text)
        there, at_ends = telltales(text), telltales(f"{output.text[:half]}\n{output.text[-half:]}")
        sums.update(outputs=1, folded=text != output.text, before=len(output.text.encode()), after=len(text.encode()))
        sums.update(used=len(output.used), kept=sum(line <= there for line in output.used))
        sums.update(echoed=len(output.echoed), echoes=sum(line <= there for line in output.echoed))
        sums.update(ends=sum(line <= at_ends for line in output.used))

    def share(part: str, whole: str) -> float | None:
        return round(sums[part] / sums[whole], 3) if sums[whole] else None

    sums["saved"] = sums["before"] - sums["after"]
    counts = {"outputs": sums["outputs"], "folded": sums["folded"], "kilobytes": sums["before"] // 1000}
    lines = {"used lines": sums["used"], "kept": share("kept", "used"), "ends alone": share("ends", "used")}
    return {**counts, "saved": share("saved", "before"), **lines, "echoed kept": share("echoes", "echoed")}


def rows(outputs: list[Output]) -> Iterator[dict[str, object]]:
    groups = {kind: [one for one in outputs if kind_of(one) == kind] for kind in (*KINDS, FOLDABLE)}
    groups |= {"succeeded": [one for one in groups[FOLDABLE] if not one.failed], "all": outputs}
    for group, cases in groups.items():
        size, whole = (sum(len(one.text.encode()) for one in some) for some in (cases, outputs))
        yield {"cases": group, "of the bytes": round(size / whole, 3)} | figures(cases)
    yield {"cases": "all, sparing only diffs and reads"} | figures(outputs, (DIFF, READ))


def cost(clone: Path, outputs: list[Output]) -> dict[str, float]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        venv, scratch = timing.fresh_install(Path(folder)), Path(folder, "scratch")
        scratch.mkdir()
        past = Past(clone, scratch, venv)
        past.go_to(past.clone_head)
        past.memhooks("fold", "on")
        past.wait_for_jobs()
        agent, ratios = Agent(past.root, past.env, str(venv / "memhooks")), []
        for output in outputs:
            call = {"tool_input": {"command": output.command}, "tool_response": {"stdout": output.text}}
            payload = agent.payload("PostToolUse", tool_name="Bash", **call)

            def hook(_: int, payload: bytes = payload) -> float:
                taken, reply = timing.seconds(agent.command, past.root, past.env, payload)
                assert b"updatedToolOutput" in reply, "this output was meant to be folded"
                return taken

            def bare(_: int) -> float:
                return timing.seconds([str(venv / "python"), "-c", "pass"], past.root, past.env)[0]

            taken = timing.medians({"hook": hook, "bare": bare}, rounds=5)
            ratios.append(taken["hook"] / taken["bare"])
    return {"median": round(statistics.median(ratios), 2), "9 in 10": round(statistics.quantiles(ratios, n=10)[-1], 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path, help="a git repository; it is only read")
    clone = parser.parse_args().clone
    found = halves(read_transcripts(clone)[0])
    for half, outputs in (found | {"both": [*chain(*found.values())]}).items():
        for row in rows(outputs):
            print(json.dumps({"half": half} | row), flush=True)
    folded = [output for output in found[HALVES[1]] if as_read(output) != output.text]
    print(json.dumps({"times Python's start": cost(clone, folded)}))


if __name__ == "__main__":
    main()
