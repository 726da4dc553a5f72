import shlex

import pytest

from tests.real.clients.harness import converse
from tests.real.clients.story import MEMORY, PROMPT, TARGET
from tests.support import PROJECT_ROOT

pytestmark = pytest.mark.real

SHIPPED = PROJECT_ROOT / "hooks/hermes"


def test_shell_hooks_alone_serve_an_edit_at_the_next_prompt(shop, home):
    config = (SHIPPED / "config.example.yaml").read_text()
    script = shlex.join(["python3", str(SHIPPED / "memhooks_pre_llm.py")])
    (home / ".hermes").mkdir()
    (home / ".hermes/config.yaml").write_text(config.replace("memhooks hook hermes", script))
    edit = 'write_file:{"path":"charge.py","content":"pass"}'
    talk = converse("hermes", shop.root, [PROMPT, "Now polish the wording"], ["terminal:cd billing", edit])
    assert [MEMORY in text for text in talk.sent] == ["polish" in text for text in talk.sent]
    assert MEMORY in talk.sent[-1]
    assert TARGET in (shop.root / "billing/MEMHOOKS.md").read_text()
