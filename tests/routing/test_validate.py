import re
import shlex

import pytest
import yaml

from memhooks.core.repo import find_repo
from memhooks.routing.validation import check
from tests.support import PROJECT_ROOT

KEY = "ghp_" + "a1" * 18
GOOD = "---\nrecall_queries:\n  - Why are refunds never retried?\n---\n"
FAULTY = f"""\
---
recall_queries:
  - authentication
  - Why keep the legacy gateway?
exclude: [legacy gateway]
knowledge: [a]
# {KEY}
---
<!-- memhooks:auto:start -->
- `a,b/here.py`
- `a,b/gone.py`
<!-- memhooks:auto:end -->
Never write <private> here.
"""


def codes(project, text):
    project.write("MEMHOOKS.md", text)
    return [problem.code for problem in check(find_repo(str(project.root)), "MEMHOOKS.md")[1]]


def test_every_kind_of_problem_has_its_line_and_a_fix(project):
    project.commit("start", {"a,b/MEMHOOKS.md": FAULTY, "a,b/here.py": "", "MEMHOOKS.md": GOOD})
    found = project.json("validate", status=1)
    assert [(problem["line"], problem["severity"], problem["code"]) for problem in found] == [
        (3, "warning", "weak-cue"),
        (4, "warning", "cancelled-cue"),
        (6, "warning", "unknown-key"),
        (7, "error", "secret"),
        (11, "warning", "dead-anchor"),
        (13, "warning", "private"),
    ]
    assert found[2]["fix"] == "did you mean `knowledge_pages`?" and found[2]["path"] == "a,b/MEMHOOKS.md"
    text = project.run("validate", "--all", cwd=project.root / "a,b", status=1).stdout
    assert text.startswith("MEMHOOKS.md:3: warning: ") and text.endswith("2 hook files: 1 error, 5 warnings\n")
    assert KEY not in text
    annotations = project.run("validate", "--format", "github", status=1).stdout
    assert "::error file=a%2Cb/MEMHOOKS.md,line=7,title=MemHooks secret::" in annotations


def test_exit_statuses(project):
    project.commit("start", {"MEMHOOKS.md": GOOD, "weak/MEMHOOKS.md": "---\nrecall_queries: auth\n---\n", "a.py": ""})
    assert project.run("validate", "MEMHOOKS.md", "./MEMHOOKS.md").stdout == "1 hook file: no problems\n"
    assert "1 warning" in project.run("validate").stdout
    project.run("validate", "--strict", status=1)
    assert "no such file" in project.run("validate", "gone", status=2).stderr
    assert "not a hook file" in project.run("validate", "a.py", status=2).stderr


def test_a_link_out_of_the_repository_is_not_read(project):
    project.write("../outside.md", FAULTY)
    (project.root / "MEMHOOKS.md").symlink_to("../outside.md")
    assert [problem["code"] for problem in project.json("validate", "MEMHOOKS.md", status=1)] == ["unreadable"]


@pytest.mark.parametrize(
    ("cue", "is_weak"),
    [
        ("auth", True),
        ("database decisions", True),
        ("What should I know about this code?", True),
        ("What happened here?", True),
        ("Why SQLite?", False),
        ("why tokens rotate", False),
        ("refresh token rotation race incident", False),
        ("为什么重试两次？", False),
    ],
)
def test_weak_cues(project, cue, is_weak):
    assert codes(project, f"---\nrecall_queries:\n  - {cue}\n---\n") == ["weak-cue"] * is_weak


RULES = [
    "Never use threads here",
    "Do not cache invoices in Redis.",
    "Don't call the gateway from a worker thread",
    "Always send an idempotency key",
    "Use the ledger client instead of raw SQL",
    "Amounts must stay integer cents",
]
NO_RULES = [
    "always-on VPN reconnect failures",
    "Always on VPN reconnect failures",
    "never type inference in match arms",
    "use after free in the parser for cookies",
    "Do Not Track header handling",
    "never released gateway connection locks",
    "reasons why refunds must wait overnight",
    "Should refunds be retried",
    "Do we ever retry refunds",
    "Never retry refunds?",
    "Warum werden Erstattungen nie wiederholt",
    "¿Por qué nunca usamos hilos aquí?",
]


def test_a_rule_is_pointed_to_remember_and_nothing_else_is(project):
    cues = RULES + NO_RULES
    project.write("MEMHOOKS.md", "---\nrecall_queries:\n" + "".join(f"  - {cue}\n" for cue in cues) + "---\n")
    assert [cues[one["line"] - 3] for one in project.json("validate") if "remember" in one["fix"]] == RULES


def test_a_rule_fails_no_file_that_was_strictly_valid(project):
    project.write("MEMHOOKS.md", "---\nrecall_queries:\n  - Do not cache invoices in Redis.\n---\n")
    assert "[rule-cue]" in project.run("validate", "--strict").stdout


def test_an_anchor_outside_a_sparse_checkout_is_alive(project):
    project.commit("start", {"a/x.py": "", "b/x.py": ""})
    project.git("sparse-checkout", "set", "a")
    assert not (project.root / "b").exists()
    assert codes(project, "<!-- memhooks:auto:start -->\n- `b/x.py`\n<!-- memhooks:auto:end -->\n") == []


def test_recall_reports_each_cue_that_finds_nothing_once(project):
    project.commit("Never retry refunds\n\nA retried refund paid a customer twice, as the gateway has no idempotency.")
    project.write("MEMHOOKS.md", GOOD.replace("?\n", "?\n  - Why is the zeppelin purple?\n"))
    project.write("a/MEMHOOKS.md", "")
    assert project.json("validate") == []
    found = project.json("validate", "--recall")
    assert [(problem["path"], problem["line"], problem["code"]) for problem in found] == [
        ("MEMHOOKS.md", 4, "unanswered")
    ]


def test_recall_fails_if_it_could_not_ask(project):
    project.commit("start", {"MEMHOOKS.md": GOOD})
    without_git = {"PATH": str(project.root)}
    assert "cannot run git" in project.run("validate", "--recall", env=without_git, status=1).stderr


def test_the_pre_commit_definition_names_our_files_and_command(project):
    hooks = yaml.safe_load((PROJECT_ROOT / ".pre-commit-hooks.yaml").read_bytes())
    (hook,) = (hook for hook in hooks if hook["id"] == "memhooks-validate")
    names = [name for name in ("MEMHOOKS.md", "a/MEMHOOKS.md", "NOTMEMHOOKS.md") if re.search(hook["files"], name)]
    project.commit("start", dict.fromkeys(names, GOOD))
    assert project.run(*shlex.split(hook["entry"])[1:], *names).stdout == "2 hook files: no problems\n"


def test_a_misspelt_file_that_is_not_read_is_pointed_out(project):
    project.write("prose/memhooks.md", "Never retry refunds.\n\nrecall_queries: Why?\n")
    project.write("both/MEMHOOKS.md", "")
    project.write("both/memhooks.md", "---\nrecall_queries: [Why are refunds never retried?]\n---\n")
    project.write("site/memhooks.md", "---\ntitle: MemHooks\n---\nHow we use it.\n")
    assert [(found["path"], found["fix"]) for found in project.json("validate")] == [
        ("both/memhooks.md", "move its content there"),
        ("prose/memhooks.md", "rename it to `MEMHOOKS.md`"),
    ]
    (warning,) = project.json("explain", "prose/new.py")["warnings"]
    assert warning.startswith("prose/memhooks.md:1: this file is not read")
