"""Writing again what the user rejected nine days ago."""

import pytest

from examples.talk import conversation_of
from memhooks.core.repo import find_repo
from memhooks.local.conversations import kept
from memhooks.local.conversations.bans import banned
from tests.guard import edit

ROWS = "    rows = ledger.rows(day)\n"
POOL = "    with ThreadPoolExecutor(4) as workers:\n        rows = list(workers.map(ledger.rows, day.hours))\n"
NO_THREADS = "no, never use threads here, because the vendor bans our key"


def keep(billing, tried, said, id="earlier-talk"):
    script = f"U: Make the report faster\nA: Here is one way.\n{tried}\nU: {said}\nA: Understood."
    kept.save(find_repo(str(billing.root)), conversation_of(script, id))


@pytest.mark.parametrize("verb", ["edit", "refused"])
def test_the_thing_that_the_user_named_is_known_in_other_code(billing, agent, verb):
    keep(billing, f"{verb} pay.py: import threading | threading.Thread(target=load, args=[key]).start()", NO_THREADS)
    assert not edit(agent, ROWS, '    rows = fetch(day, vendor_key, "no threads")  # not a thread\n')
    reply = agent.edit("pay.py", 23, 1, POOL.encode().splitlines(keepends=True))
    assert "has what the user rejected on" in reply and f"\n> {NO_THREADS}\n" in reply
    assert NO_THREADS in billing.run("check", status=1).stdout
    assert "threads" not in billing.run("check", "--format", "github").stdout


def test_rejected_lines_are_known_by_their_shape(billing, agent):
    tried = "refused pay.py: rows = memo.get(day) or ledger.rows(day) | memo[day] = rows"
    keep(billing, tried, "No, that is wrong. Totals change all day, use ledger.fresh instead.")
    assert not edit(agent, ROWS, fresh := "    rows = ledger.fresh(day)\n")
    assert edit(agent, fresh, "    rows = memo.get( day ) or ledger.rows( day )\n    memo[day] = rows  # keep\n")


def test_it_holds_neither_in_another_file_nor_in_its_own_conversation(billing, agent):
    billing.commit("Add a second report", {"other.py": ROWS})
    keep(billing, "refused pay.py: import threading", NO_THREADS)
    assert not edit(agent, ROWS, POOL, "other.py")
    agent.fields["session_id"] = "earlier-talk"
    assert not edit(agent, ROWS, POOL)


BAN = "never use SQLAlchemy here, because the auditors read our SQL"
ORM = "    from sqlalchemy import select\n"


def say(billing, said, id="ban-talk", days_ago=9):
    kept.save(find_repo(str(billing.root)), conversation_of(f"U: {said}\nA: Understood.", id, days_ago))


def test_a_ban_that_answered_no_edit_holds_in_old_and_new_files(billing, agent):
    say(billing, BAN)
    assert not edit(agent, ROWS, harmless := '    rows = fetch("no SQLAlchemy")  # import sqlalchemy\n')
    assert edit(agent, harmless, ORM + ROWS)
    billing.git("checkout", "pay.py")
    (billing.root / "store.py").write_text(ORM.lstrip())
    assert f"> {BAN}" in billing.run("check", status=1).stdout


@pytest.mark.parametrize("later", ["The audit is over, so SQLAlchemy is fine now", "port the report to sqlalchemy"])
def test_a_ban_ends_when_the_user_returns_to_the_name(billing, agent, later):
    say(billing, BAN)
    say(billing, later, "later-talk", 2)
    assert not edit(agent, ROWS, ORM + ROWS)


def test_a_plain_word_is_banned_only_as_a_module_that_the_file_lacked(billing, agent):
    say(billing, "Never use requests or time in this project.")
    assert not edit(agent, ROWS, harmless := "    import time\n    requests = ledger.rows(day)\n")
    assert edit(agent, harmless, "    import requests\n")


@pytest.mark.parametrize(
    "said",
    [
        "never use SQLAlchemy for the migrations",
        "In the tests, never use SQLAlchemy",
        "never use SQLAlchemy, unless it is faster",
        "why do we never use SQLAlchemy?",
        "we never use parseRow, remove it",
        "don't use SQLAlchemy here",
        "never use it again",
    ],
)
def test_what_is_narrower_than_a_ban(said):
    assert banned(said) == []
