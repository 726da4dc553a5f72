"""Decisions that are placed on files by meaning, with a toy model. tests/real/test_embeddings.py has a real one."""

import sqlite3
from contextlib import closing

import pytest

from examples.agent import Agent
from examples.talk import conversation_of
from memhooks.core.repo import find_repo
from memhooks.local.conversations import index, kept, placing
from memhooks.local.embeddings.vectors import cosine, packed
from tests.local.toy_model import ToyModel
from tests.support import Project, write_config

DECISION = "Shoppers must never be charged double"
TALK = f"U: {DECISION}\nA: Understood."
OTHER_TALK = "U: We must never paint the logo red, because legal told us so\nA: Understood."
BILLING = "def billed(customers):\n    return twice(customers)\n"
OTHERS = {"pool.py": "workers = disks * 2\n", "logo.py": "colour = teal\n", "clock.py": "tick = seconds\n"}


@pytest.fixture
def shop(project):
    write_config('[defaults]\ndeadline = 30\nembeddings = "~/no-model-here"\n')
    project.commit("wip", {"MEMHOOKS.md": "", "pay.py": BILLING, **OTHERS}, date="2020-01-01T00:00:00Z")
    keep(project, TALK)
    return project


@pytest.fixture
def place(shop):
    """Returns the texts that had to be embedded."""
    with ToyModel() as toy:

        def run(model="toy", root=shop.root, offset=0, meanwhile=None):
            texts, toy.offset = [], offset

            def embed(batch):
                if meanwhile and not texts:
                    meanwhile()
                texts.extend(batch)
                return [packed(toy.vector(text)) for text in batch]

            baseline = cosine(packed(toy.vector("violin")), packed(toy.vector("glacier")))
            placing.place(find_repo(str(root)), embed, model, baseline)
            return texts

        yield run
        toy.shutdown()


def keep(project, script, id="talk"):
    kept.save(find_repo(str(project.root)), conversation_of(script, id))
    project.run("index")


def bringing_it(project, *paths):
    return [path for path in (*paths, "pay.py", *OTHERS) if DECISION in Agent(project.root).read(path)]


def test_a_decision_comes_with_the_closest_file_alone_and_only_while_embeddings_are_on(shop, place):
    assert bringing_it(shop) == []
    place()
    assert bringing_it(shop) == ["pay.py"]
    assert "(meaning of the code)" in Agent(shop.root).read("pay.py")
    write_config("[defaults]\ndeadline = 30\n")
    assert bringing_it(shop) == []


def test_a_decision_that_fits_many_files_alike_comes_with_none(shop, place):
    copies = [f"copy{number}/pay.py" for number in range(5)]
    shop.commit("wip", dict.fromkeys(copies, BILLING))
    place()
    assert bringing_it(shop, *copies) == []


def test_tests_documents_binaries_and_ignored_files_are_no_rivals(shop, place):
    shop.commit("wip", {".git/info/exclude": "*.out\n", "tests/pay.py": BILLING, "pay.md": BILLING})
    shop.write("pay.out", BILLING)
    shop.write("pay.bin", f"\0{BILLING}")
    assert sum("billed" in text for text in place()) == 1
    assert bringing_it(shop, "tests/pay.py", "pay.md") == ["pay.py"]


def test_only_what_changed_is_embedded_again_unless_the_model_did(shop, place):
    first = place()
    shop.write("logo.py", "colour = amber\n")
    assert place() == ["logo: colour amber"]
    assert len(place("another")) == len(first)


def test_a_decision_stays_placed_while_its_conversation_grows_and_a_new_one_is_due(shop, place):
    repo = find_repo(str(shop.root))
    assert placing.is_due(repo)
    place()
    keep(shop, f"{TALK}\nU: run the tests\nA: All pass.")
    assert bringing_it(shop) == ["pay.py"] and not placing.is_due(repo)
    keep(shop, OTHER_TALK, "later")
    assert placing.is_due(repo)


def test_a_decision_follows_its_code_to_another_file(shop, place):
    place()
    shop.commit("wip", {"pay.py": "rate = percent\n", "till.py": BILLING})
    place()
    assert bringing_it(shop, "till.py") == ["till.py"]


def test_each_work_tree_keeps_its_own_places(shop, place, tmp_path):
    place()
    shop.git("worktree", "add", "-q", str(tmp_path / "second"))
    second = Project(tmp_path / "second", init=False)
    second.git("mv", "pay.py", "till.py")
    assert placing.is_due(find_repo(str(second.root)))
    assert len(place(root=second.root)) == 1
    assert DECISION in Agent(second.root).read("till.py")
    assert bringing_it(shop) == ["pay.py"]
    assert place() == []


def test_what_is_kept_or_forgotten_during_a_run_is_placed_by_that_run(shop, place):
    place(meanwhile=lambda: keep(shop, OTHER_TALK, "later"))
    assert not placing.is_due(find_repo(str(shop.root)))
    place("another", meanwhile=lambda: shop.run("forget", "later"))
    assert bringing_it(shop) == ["pay.py"]


def test_a_damaged_page_of_vectors_is_mended(shop, place):
    place()
    path = index.Place(find_repo(str(shop.root))).database
    with closing(sqlite3.connect(path)) as db:
        [(page,)] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'vectors'")
        [(size,)] = db.execute("PRAGMA page_size")
    with open(path, "r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    assert place()
    assert bringing_it(shop) == ["pay.py"]


def test_a_model_that_finds_all_texts_alike_places_on_no_more_files_in_a_tiny_project(shop, place):
    shop.git("rm", "-q", "pool.py", "clock.py")
    place(offset=2)
    assert bringing_it(shop) == ["pay.py"]
