"""Each real client that can fold gives its model the folded text, and the model can get the rest."""

import pytest

from memhooks.runtimes.outputs import FOLDS
from tests.fold import BROKEN, log
from tests.real.clients.harness import converse
from tests.real.clients.story import MEMORY, PROMPT, TARGET
from tests.real.clients.test_guard import HUNG, shell, tried_and_reverted
from tests.real.clients.test_mcp_tools import call, options

pytestmark = pytest.mark.real

LEFT_OUT = "shop/unit 100 (release)"
ID = "$SEEN(output-[0-9a-f]{10})"
NAMED_COMMAND = "$SEEN([^` ]*memhooks show output-[0-9a-f]{10})"


def prepare(shop, client, status, *flags):
    shop.write("build.txt", log(250) + "\n")
    shop.write("build.sh", f"cat build.txt; exit {status}\n")
    shop.run("install", client, *flags)
    shop.run("fold", "on")


@pytest.mark.parametrize("client", FOLDS)
def test_the_model_gets_the_folded_text_with_a_pack_and_a_warning_and_then_the_rest(shop, client):
    tried_and_reverted(shop, "app/wait.py", "SECONDS = 30", "SECONDS = 900", HUNG)
    prepare(shop, client, int(client == "gemini"))
    build = shell(client, f"touch {TARGET}; echo 'SECONDS = 900' > app/wait.py; sh build.sh")
    _, after_build, after_show = converse(client, shop.root, [PROMPT], [build, shell(client, NAMED_COMMAND)]).sent
    assert BROKEN in after_build and "[MemHooks left out" in after_build and LEFT_OUT not in after_build
    assert MEMORY in after_build
    assert (HUNG in after_build) == (client != "gemini")  # the guard passes over a command that failed
    assert LEFT_OUT in after_show and after_show.count("[MemHooks left out") == after_build.count("[MemHooks left out")


def test_claude_codes_model_gets_a_part_over_mcp(shop):
    prepare(shop, "claude", 0, "--user", "--mcp")
    steps = [shell("claude", "sh build.sh"), call("claude", "memhooks", "get", ids=[f"{ID}:100"])]
    sent = converse("claude", shop.root, [PROMPT], steps, arguments=options("claude", "memhooks")).sent
    assert [LEFT_OUT in text for text in sent] == [False, False, True]


@pytest.mark.parametrize("client", [*FOLDS, "codex"])
def test_the_other_outcome_is_folded_only_where_that_is_promised(shop, client):
    prepare(shop, client, int(client not in ("gemini", "codex")))
    sent = converse(client, shop.root, [PROMPT], [shell(client, "sh build.sh")]).sent[-1]
    assert BROKEN in sent
    assert (LEFT_OUT not in sent) == (FOLDS.get(client) == "all commands")
