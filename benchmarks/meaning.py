"""What `embeddings` gains and costs: `python -m benchmarks.meaning CLONE…`.

Only the newest `--window` commits that say something get vectors, while words search the whole history. Paraphrases
share no term with their answer, so words cannot find them by construction: they show what meaning can add at best.
"everywhere" is a variant that also fuses where files and lines are known. replay.py states the biases of its tasks.
"""

import json
import os
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from unittest import mock

from huggingface_hub.constants import HF_HUB_CACHE

from benchmarks import replay, timing
from benchmarks.past import Past, clones_parser, name_of, past_of
from benchmarks.silence import prompt_sets
from examples.agent import Agent
from memhooks.core import prompts, words
from memhooks.core.config import LOCAL, Settings, load_settings
from memhooks.core.repo import find_repo
from memhooks.local.embeddings import building, corpus, fusion
from memhooks.local.embeddings.choice import DEFAULT_MODEL, Choice
from memhooks.local.embeddings.store import store_path
from memhooks.local.source import Sources
from memhooks.queries.packs import recall
from memhooks.queries.scenes import scene_for
from memhooks.recall.ask import ask
from memhooks.recall.plan import plan
from memhooks.recall.scene import Scene
from memhooks.recall.select import select

ROUNDS = 15
_SETTLE_SECONDS = 0.2


class Trial:
    """One history, asked in this process with `embeddings` on or off."""

    def __init__(self, past: Past, model: str) -> None:
        self.past = past
        self.repo = find_repo(str(past.root))
        self.model = model

    def settings(self, *, on: bool) -> Settings:
        settings = load_settings(self.repo)
        settings.values["embeddings"] = on and self.model
        return settings

    def build(self, asked: list[str]) -> int:
        """Questions are embedded ahead, as cues are, so that the model loads once and not for each."""
        cues = [prompts.cleaned(text) for text in asked]
        return building.build(Choice(self.repo, self.settings(on=True)), may_download=True, cues=cues)[1]

    def recalled(self, prompt: str, targets: list[str], *, on: bool) -> list[str]:
        scene = scene_for(prompt, targets, str(self.past.root))
        scene.settings = self.settings(on=on)
        pack = recall(scene)
        if pack.warnings:
            sys.exit(pack.warnings[0])
        return [memory.id for memory in pack.memories]

    def injected(self, text: str, *, on: bool, as_cue: bool = False) -> list[str]:
        """What a hook would find. Small talk is asked too, though a real hook drops it before this point."""
        scene = Scene(self.repo, self.settings(on=on), str(self.past.root))
        scene.task = prompts.cleaned(text)
        question = plan(scene)[0]
        question.request = question.request.replace(kind="cue" if as_cue else "task", unasked=True)
        answers = ask(self.repo, scene.settings, [(LOCAL, question)], time.monotonic() + 60)
        if scene.settings.warnings:
            sys.exit(scene.settings.warnings[0])
        return [one.memory.id for one in select(answers, 3 if as_cue else 10).chosen]


def replayed(trial: Trial, tasks: list[replay.Task]) -> dict[str, object]:
    hits, sizes = Counter[tuple[str, int]](), Counter[str]()
    for task in tasks:
        trial.past.git("checkout", "-qf", "--detach", task.commit.parent)
        trial.build([task.prompt])
        levels = {"file": [*task.commit.files], "edit": replay.edited_spans(trial.past.clone, task.commit)}
        found = {}
        for label, on in (("words", False), ("meaning", True)):
            found[f"prompt, {label}"] = trial.recalled(task.prompt, [], on=on)
            found[f"prompt in a hook, {label}"] = trial.injected(task.prompt, on=on)
        for level, targets in levels.items():
            found[f"{level}, words"] = trial.recalled(task.prompt, targets, on=False)
            with mock.patch.object(fusion, "is_useful_for", lambda request: bool(request.query)):
                found[f"{level}, everywhere"] = trial.recalled(task.prompt, targets, on=True)
        for name, ids in found.items():
            hits.update({(name, depth): int(not task.cited.isdisjoint(ids[:depth])) for depth in (3, 10)})
        sizes.update({name: len(ids) for name, ids in found.items() if "hook" in name})
    rates = {name: [round(hits[name, depth] / len(tasks), 3) for depth in (3, 10)] for name, _ in hits}
    means = {name: round(size / len(tasks), 1) for name, size in sizes.items()}
    return {"tasks": len(tasks), "hit@3 and hit@10": rates, "memories a prompt": means}


def paraphrases(trial: Trial) -> dict[str, dict[str, str]]:
    """The questions about this history, each with its answer's hash. Exits if one shares a term with its answer."""
    sets: dict[str, dict[str, str]] = {"tuned on": {}, "held out": {}}
    label = "tuned on"
    with closing(Sources(trial.repo).open()) as sources:
        commits = sources.by_name["commits"]
        for line in Path(__file__).with_name("meaning_questions.tsv").read_text(encoding="utf-8").splitlines():
            sha, _, question = line.partition("\t")
            if not question:
                label = "held out" if line == "---" else "tuned on"
            elif commit := commits.history.find(sha):
                if shared := sources.query(words.terms(question)).terms_in(commits.words, commit):
                    sys.exit(f"{sha} shares {shared} with its question")
                sets[label][question] = commits.history.memory(commit).id
    return sets


def paraphrased(trial: Trial, answers: dict[str, str]) -> dict[str, int]:
    trial.build([*answers])
    counts = Counter(questions=len(answers))
    for question, sha in answers.items():
        for label, on in (("words", False), ("meaning", True)):
            found = trial.recalled(question, [], on=on)
            counts[f"recall, top 3, {label}"] += sha in found[:3]
            counts[f"recall, top 10, {label}"] += sha in found
        counts["prompt in a hook, meaning"] += sha in trial.injected(question, on=True)
        counts["cue in a hook, meaning"] += sha in trial.injected(question, on=True, as_cue=True)
    return dict(counts)


def off_topic(trial: Trial, asked: list[str]) -> dict[str, object]:
    trial.build(asked)
    by_words, by_both = ([text for text in asked if trial.injected(text, on=on)] for on in (False, True))
    added = [text for text in by_both if text not in by_words]
    return {"prompts": len(asked), "words": len(by_words), "meaning": len(by_both), "added": added}


def hook_costs(trial: Trial, asked: list[str]) -> dict[str, float]:
    """Whole hook processes, as a multiple of the same hook's time with `embeddings` off."""
    past, envs = trial.past, {}
    for on in (False, True):
        folder = past.root.parent / f"config-{on}"
        (folder / "memhooks").mkdir(parents=True)
        chosen = json.dumps(on and trial.model)
        (folder / "memhooks/config.toml").write_text(f"[defaults]\ndeadline = 30\nembeddings = {chosen}\n")
        envs[on] = past.env | {"XDG_CONFIG_HOME": str(folder)}
    read = {"tool_name": "Read", "tool_input": {"file_path": str(past.root / "MEMHOOKS.md")}}
    idlers = {on: Agent(past.root) for on in envs}

    def run(case: str, on: bool, turn: int) -> float:
        time.sleep(_SETTLE_SECONDS if case == "new prompt" else 0)
        agent = idlers[on] if case == "idle" else Agent(past.root)
        prompt = asked[turn % len(asked)] + f" (take {turn})" * (case == "new prompt")
        payload = (
            agent.payload("PostToolUse", **read) if case == "idle" else agent.payload("UserPromptSubmit", prompt=prompt)
        )
        return timing.seconds(agent.command, past.root, envs[on], payload)[0]

    names = ("idle", "known prompt", "new prompt")
    seconds = {}
    for case in names:  # apart, since the model's process is still ending when its hook has returned
        seconds |= timing.medians({f"{case} {on}": partial(run, case, on) for on in envs}, ROUNDS)
    if trouble := Choice(trial.repo, trial.settings(on=True)).trouble():
        sys.exit(trouble)
    costs = {f"{case}, times": round(seconds[f"{case} True"] / seconds[f"{case} False"], 2) for case in names}
    command = [idlers[True].command[0], "recall", "--prompt", "a question that has no vector yet"]
    peak = timing.peak_megabytes(command, past.root, envs[True])
    return costs | {"new prompt, seconds": round(seconds["new prompt True"], 2), "MB with the model": round(peak)}


@contextmanager
def trial_of(clone: Path, model: str, window: int) -> Iterator[Trial]:
    """A scratch home, but the user's own cache of models."""
    with past_of(clone) as past, mock.patch.object(corpus, "MOST_MEMORIES", window):
        outside = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        with mock.patch.dict(os.environ, outside | past.env | {"HF_HUB_CACHE": HF_HUB_CACHE}, clear=True):
            past.go_to(past.clone_head)
            yield Trial(past, model)


def main() -> None:
    parser = clones_parser(__doc__, tasks=60)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--window", type=int, default=3000)
    args = parser.parse_args()
    for clone in args.clones:
        with trial_of(clone, args.model, args.window) as trial:
            sets = paraphrases(trial)
            start = time.process_time()
            result: dict[str, object] = {"history": name_of(clone), "vectors": trial.build([])}
            result["CPU seconds to build"] = round(time.process_time() - start, 1)
            result["MB on disk"] = round(os.path.getsize(store_path(trial.repo)) / 1e6, 1)
            result["paraphrases"] = {label: paraphrased(trial, answers) for label, answers in sets.items()}
            result["off topic"] = {label: off_topic(trial, asked) for label, asked in prompt_sets().items()}
            tasks = replay.mine_tasks(replay.read_history(clone), replay.POOL)[-args.tasks :]
            trial.build([task.prompt for task in tasks])
            result["hooks"] = hook_costs(trial, [task.prompt for task in tasks])
            result["replay"] = replayed(trial, tasks[::-1])
            print(json.dumps(result, ensure_ascii=False), flush=True)


if __name__ == "__main__":
    main()
