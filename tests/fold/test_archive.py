"""The archive: reading any part, what never gets in, and how things leave."""

import os
import time

import pytest

from examples.talk import conversation_of
from memhooks.core import expiry
from memhooks.core.repo import find_repo
from memhooks.fold import archive
from memhooks.local.conversations import kept
from tests.fold import archived, folded, id_in, log
from tests.serve import with_client
from tests.support import Project

ROWS = log().split("\n")


@pytest.fixture
def id(folding):
    return id_in(folded(folding, log()))


@pytest.mark.parametrize(
    ("part", "text"),
    [
        ("", log()),
        (":6-198", "\n".join(ROWS[5:198])),
        (":7", ROWS[6]),
        (":399-", "\n".join(ROWS[398:])),
        (":399-9000", "\n".join(ROWS[398:])),
        (":c16-21", "unit 1"),
        (":[… 7-7]", ROWS[6]),
    ],
    ids=lambda value: value[:10],
)
def test_show_prints_any_part_bare_from_any_folder(folding, id, home, part, text):
    assert folding.run("show", id + part, cwd=home).stdout == text + "\n"


@pytest.mark.parametrize(
    ("part", "cause"),
    [(":401", "from 1 to 400"), (":9-3", "no part"), (":0", "no part"), (":RANGE", "is no range"), (":", "no range")],
)
def test_a_bad_range_is_named(folding, id, part, cause):
    assert cause in folding.run("show", id + part, status=1).stderr


def test_mcp_gives_a_part_and_pages_through_the_whole(folding, id):
    async def talk(client):
        return [(await client.call_tool("get", {"ids": [ref]})).content[0].text for ref in (f"{id}:7-8", id)]

    part, whole = with_client(folding.root, talk)
    assert part.endswith(f"> {ROWS[6]}\n> {ROWS[7]}")
    assert ROWS[100] in whole and "offset=" in whole


def test_secrets_reach_the_agent_as_they_would_have_and_never_the_disk(folding, home):
    key = "ghp_" + "a1B2c3D4e5" * 4
    output = log(middle=f"issued \x1b[1m{key}\x1b[0m") + "\n<private>my\ndiary</private>\n" + log()
    text = folded(folding, output)
    assert f"issued {key}" in text and "<private>my\ndiary</private>" in text
    [file] = archived(home)
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    everything = b"".join(
        path.read_bytes() for top in (home, folding.root) for path in top.rglob("*") if path.is_file()
    )
    assert key.encode() not in everything and b"diary" not in everything
    assert folding.run("show", f"{id_in(text)}:201", f"{id_in(text)}:409").stdout.split("\n\n") == [
        "issued " + "*" * len(key),
        ROWS[6] + "\n",
    ]


def age(file, days):
    os.utime(file, (then := time.time() - days * 86_400, then))


def test_an_output_expires_when_it_is_asked_for_or_with_the_daily_tidying(folding, id, home):
    age(archived(home)[0], expiry.OUTPUT_DAYS + 0.1)
    assert "not in the archive" in folding.run("show", id, status=1).stderr
    folded(folding, log())
    age(archived(home)[0], expiry.OUTPUT_DAYS + 0.1)
    expiry.tidy_daily(find_repo(str(folding.root)))
    assert not archived(home)


@pytest.mark.parametrize(("cap", "value"), [("OUTPUT_FILES", 3), ("OUTPUT_BYTES", 350)])
def test_the_oldest_make_way_at_either_cap(home, monkeypatch, cap, value):
    monkeypatch.setattr(expiry, cap, value)
    for number in range(5):
        archive.keep(f"output-{number}", "x" * 100, "claude", "shop", "talk")
        age(archived(home)[-1], 1 - number / 10)
    assert [file.name[:8] for file in archived(home)] == ["output-2", "output-3", "output-4"]


def test_forget_deletes_one_output(folding, id, home):
    other = id_in(folded(folding, log()))
    folding.run("forget", id)
    assert [id_in(file.name) for file in archived(home)] == [other]


def test_a_forgotten_conversation_takes_its_outputs_along(folding, id, home):
    other = id_in(folded(folding, log(), session_id="another"))
    kept.save(find_repo(str(folding.root)), conversation_of("U: build it please\nA: Done.", "talk"))
    folding.run("forget", "talk")
    assert [id_in(file.name) for file in archived(home)] == [other]


def test_a_forgotten_memory_takes_along_the_outputs_that_repeat_it(folding, id, home):
    folding.run("remember", said := "Acme pays us in gold bars")
    folded(folding, log(middle=said))
    folding.run("forget", folding.json("search", "gold bars")["memories"][0]["id"])
    assert [id_in(file.name) for file in archived(home)] == [id]


def test_uninstall_deletes_this_projects_outputs(folding, id, home, tmp_path):
    other = id_in(folded(Project(tmp_path / "other"), log()))
    folding.run("install", "claude")
    folding.run("uninstall", "claude", "--dry-run")
    folding.run("uninstall", "codex")
    assert len(archived(home)) == 2
    assert "Deleted 1 folded output" in folding.run("uninstall", "claude").stdout
    assert [id_in(file.name) for file in archived(home)] == [other]
