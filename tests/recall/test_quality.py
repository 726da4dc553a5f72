"""Floors on what is recalled and on what is not, in a seeded history. The benchmarks measure real ones.

All twelve tasks were met when the floors were set. The slack lets a change trade one away for a gain elsewhere.
"""

import shutil

import pytest

from examples.agent import Agent
from memhooks import api
from tests.recall import seeded_history
from tests.recall.seeded_history import TASKS, line_number
from tests.support import Project, write_config

# Most share a word or two with some commit, since it takes no skill to ignore the others.
OFF_TOPIC = [
    "thanks, that looks good",
    "ok, go ahead",
    "Good morning! How was your week?",
    "What time of day is it in Lisbon?",
    "Write a haiku about the night sky",
    "Explain how a Rust lifetime differs from a C++ reference",
    "Who is in charge of the office party this year?",
    "Draft a birthday message for my aunt",
    "Which record label signed the most jazz pianists?",
    "My bank holiday plans fell through, suggest a long walk",
    "Is a heap or a sorted list better for a chess engine's move queue?",
    "Give me a cookie recipe without eggs",
]


@pytest.fixture(scope="module")
def original(build_once):
    answers = {}
    return build_once(lambda root: answers.update(seeded_history.build(root))), answers


@pytest.fixture
def answers(original):
    return original[1]


@pytest.fixture
def shop(original, tmp_path):
    copy = Project(shutil.copytree(original[0], tmp_path / "shop"), init=False)
    copy.git("update-index", "--refresh")
    copy.run("index")
    write_config("[defaults]\ndeadline = 60\n")  # a busy machine must not pass for silence, or for a miss
    return copy


@pytest.mark.parametrize(
    ("target", "floor"),
    [("{path}:{line}", 12), ("{path}", 11), ("", 10)],
    ids=["with the line", "with the file", "with the prompt alone"],
)
def test_the_commit_that_a_task_hinges_on_is_among_the_first_three(shop, answers, target, floor):
    missed = []
    for task in TASKS:
        paths = target.format(path=task.path, line=line_number(task)).split()
        first = api.recall(task.prompt, paths, cwd=shop.root)["memories"][:3]
        if not any(answers[task].startswith(memory["id"]) for memory in first):
            missed.append(task.prompt)
    assert len(TASKS) - len(missed) >= floor, missed


def test_the_hook_hands_it_over_by_the_edit_and_mostly_before(shop, answers):
    late, missed = [], []
    for task in TASKS:
        api.recall(task.prompt, [task.path], cwd=shop.root)  # waits for blame, which a hook would race
        agent, cited = Agent(shop.root), answers[task][:8]
        if cited not in agent.prompt(task.prompt) + agent.read(task.path):
            late.append(task.prompt)
            if cited not in agent.edit(task.path, line_number(task), 1, [b"    changed = True\n"]):
                missed.append(task.prompt)
            shop.git("restore", task.path)
    assert len(TASKS) - len(late) >= 10, late
    assert len(TASKS) - len(missed) >= 11, missed


def test_off_topic_prompts_and_small_talk_inject_nothing(shop):
    assert {prompt: text for prompt in OFF_TOPIC if (text := Agent(shop.root).prompt(prompt))} == {}
    assert "SameSite" in Agent(shop.root).prompt("Why is SameSite not Strict in auth/session.py?")  # it was listening
