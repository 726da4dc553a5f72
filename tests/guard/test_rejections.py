"""Writing again what the user rejected nine days ago."""

import pytest

from examples.talk import conversation_of
from memhooks.core.repo import find_repo
from memhooks.local.conversations import kept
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
