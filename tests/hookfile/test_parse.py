"""Hook files as people type them."""

import pytest

from memhooks.hookfile import layout
from memhooks.hookfile.parse import MAX_BYTES, parse

CLEAN = "---\nrecall_queries:\n  - Why the café?\n  - Why twice?\ntags:\n  - auth\n  - db\n---\n# Auth\n\nBe careful.\n"
FIELDS = {"recall_queries": ["Why the café?", "Why twice?"], "tags": ["auth", "db"]}


def read(text):
    return parse(text if isinstance(text, bytes) else text.encode(), "MEMHOOKS.md")


def front(text):
    return read(f"---\n{text}\n---\n")


def fields(text):
    file = front(text)
    assert not file.problems
    return file.fields


def places(file):
    return [(problem.severity, problem.line, problem.code) for problem in file.problems]


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "  \n"),
        CLEAN.rstrip(),
        "\n \n" + CLEAN,
        "\u200b" + CLEAN,
        CLEAN.replace("---", "-----"),
        CLEAN.replace("---", "—"),
        CLEAN.replace("  -", "\t-"),
        CLEAN.replace("  - db", "\t- db"),
        CLEAN.replace("  - auth", "\t- auth"),
        CLEAN.replace("  -", "-"),
        CLEAN.replace("  - Why twice", "   - Why twice"),
        CLEAN.replace("  - Why twice", "    - Why twice"),
        CLEAN.replace("  - db", " - db"),
        CLEAN.replace("tags", " tags"),
        CLEAN.replace("  - ", "  -"),
        CLEAN.replace("  - ", "  "),
        CLEAN.replace("  - Why twice", "  Why twice"),
        *(CLEAN.replace("  - ", f"  {bullet} ") for bullet in ("*", "+", "•", "–", "1.", "2)")),
        CLEAN.replace("  - ", "\u00a0\u00a0-\u00a0").replace("Why ", "Why\u00a0"),
        CLEAN.replace("Why twice?", "“Why twice?”").replace("auth", "‘auth’"),
        CLEAN.replace("Why twice?", "\x1b[31mWhy twice?\x1b[0m\0"),
        CLEAN.replace("Why twice?", "Why\n    twice?"),
        CLEAN.replace("tags:", "tags: []"),
        CLEAN.replace("tags:", "tags: # comment\n# another\n"),
        CLEAN.replace("tags:", "tags :"),
        *(CLEAN.replace("recall_queries", key) for key in ("Recall-Queries", "recall queries", "recallQueries")),
        f"```markdown\n{CLEAN}```\n",
        CLEAN.replace("---\nrecall", "---\n```yaml\nrecall").replace("db\n", "db\n```\n"),
        "<!-- a licence -->\n" + CLEAN,
        "# Auth\n" + CLEAN.replace("# Auth\n", ""),
    ],
)
def test_reads_like_the_clean_file(content):
    file = read(content)
    assert (file.fields, file.guidance, file.problems) == (FIELDS, "# Auth\n\nBe careful.", [])


@pytest.mark.parametrize(
    ("content", "line", "code", "fix"),
    [
        (CLEAN.replace("db\n---", "db\n"), 1, "framing", "after line 7"),
        (CLEAN.replace("db\n---", "db"), 1, "framing", "after line 7"),
        (CLEAN.removeprefix("---\n"), 1, "framing", "add one"),
        (CLEAN.replace("recall_queries", "recall_querys"), 2, "unknown-key", "`recall_queries`"),
        (CLEAN.replace("recall_queries", "queries"), 2, "unknown-key", "`recall_queries`"),
        (CLEAN.replace("  - Why twice", "recall_queries:\n  - Why twice"), 4, "duplicate-key", "join"),
    ],
)
def test_reads_as_meant_and_says_what_to_change(content, line, code, fix):
    file = read(content)
    assert (file.fields, file.guidance) == (FIELDS, "# Auth\n\nBe careful.")
    assert places(file) == [("warning", line, code)]
    assert fix in file.problems[0].fix


QUESTIONS = [
    "Why was PR #412 reverted?",
    "#12 cause?",
    "Why was it reverted? #412",
    "What does # mean in a config?",
    "Why the #pragma here?",
    "Retry: why twice?",
    "Why these:",
    "Priority: why is it inverted?",
    "tags: why lower case?",
    "*.sql order?",
    "**Never** retry: why?",
    '"Fast" mode: why off?',
    '"a" or "b"',
    "'strict' mode, why?",
    "“Fast” or “safe”",
    "`flush()`: why twice?",
    "@retry on what?",
    "[WIP] why kept?",
    "[a]: why?",
    "{id} in routes?",
    "{{ user }} escaping: why?",
    "%d or %s?",
    "&mut self, why?",
    "!important, why?",
    "> 5 retries?",
    "| in names?",
    "? in URLs?",
    "--force: why never?",
    "Why isn't C:\\temp used?",
    "Why a, b and c?",
    "no",
    "null",
    "1.10",
    "为什么重试两次？",
]


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_question_needs_no_quotes(question):
    assert fields(f"recall_queries:\n  - {question}\n  - Next?") == {"recall_queries": [question, "Next?"]}
    assert fields(f"recall_queries:\n  - query: {question}\n    priority: 1") == {
        "recall_queries": [{"query": question, "priority": 1}]
    }


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ('"Why #1?" # comment', "Why #1?"),
        ("'It''s why?'  #comment", "It's why?"),
        ("Why twice? # or thrice?", "Why twice?"),
        ("Why PR #4? # see #5", "Why PR #4?"),
        ("retry policy # reword this", "retry policy"),
        ("“Why # this?” # comment", "Why # this?"),
        ("'Why isn't it?'", "Why isn't it?"),
        ('"Why is "fast" off?"', 'Why is "fast" off?'),
        ('"Why C:\\Users\\x?"', "Why C:\\Users\\x?"),
        ('"Why\\u00a0\\"so\\"?"', 'Why\u00a0"so"?'),
        ('"Why\n    - this?"', "Why - this?"),
        (">-\n    Why\n    tags: this?", "Why tags: this?"),
        ("|\n    # Why\n    - this?", "# Why\n- this?"),
        ("\n    Why below?", "Why below?"),
    ],
)
def test_quotes_and_comments(typed, meant):
    assert fields(f"recall_queries:\n  - {typed}") == {"recall_queries": [meant]}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("tags: [no, 1.10, 10:00, 2026-01-02]", ["no", "1.10", "10:00", "2026-01-02"]),
        ("tags:\n- no\n- 1.10\n- 010\n- null", ["no", "1.10", "010", "null"]),
        ("tags: auth", ["auth"]),
        ("tags:auth", ["auth"]),
        ("tags = [auth]", ["auth"]),
        ("tags: auth, db; api,", ["auth", "db", "api"]),
        ('tags: "a, b"', ["a, b"]),
        ('tags: "a, b", c', ["a, b", "c"]),
        ("tags: [“a, b”, ‘c’]", ["a, b", "c"]),
        ("tags: auth # comment", ["auth"]),
        ("tags:\n  - auth #12 asked for it", ["auth"]),
        ("exclude:\n  - PR #12 # comment", ["PR #12"]),
        ("tags: [auth, db] # a, [b]", ["auth", "db"]),
        ("tags:\n  - auth #comment\n  # - old\n  -\n  - C#", ["auth", "C#"]),
        ("tags: [\n  a, # comment\n  b,\n]", ["a", "b"]),
        ("tags:\n  [a, b]", ["a", "b"]),
        ("tags:\n  - area: auth", ["area: auth"]),
        ("exclude: [*.sql, docs/**, PR #4, a: b]", ["*.sql", "docs/**", "PR #4", "a: b"]),
        ("exclude: *.sql", ["*.sql"]),
        ("exclude: [\n  *.sql,\n  PR #4\n]", ["*.sql", "PR #4"]),
        ("recall_queries: Why a, b and c?", ["Why a, b and c?"]),
        ("recall_queries: Why a?, Why b?", ["Why a?", "Why b?"]),
        ("recall_queries: [Why a?, Retry: why #2?]", ["Why a?", "Retry: why #2?"]),
        ("recall_queries: [WIP] why?", ["[WIP] why?"]),
        ("recall_queries: [Why a?, {query: Why b?}]", ["Why a?", {"query": "Why b?"}]),
        ("recall_queries:\n  query: Why?\n  priority: 1", [{"query": "Why?", "priority": 1}]),
        (
            "entities:\n  - std::vector\n  - @shop/ui\n  - name: A\n    type: b",
            ["std::vector", "@shop/ui", {"name": "A", "type": "b"}],
        ),
    ],
)
def test_lists(typed, meant):
    assert list(fields(typed).values()) == [meant]


@pytest.mark.parametrize(
    "typed",
    [
        "  - query: Why?\n    priority: 0.5\n    when:\n      roles:\n      - a",
        "  - priority: 0,5\n    when: {roles: a}\n    query: Why?",
        "  - Why?\n    priority: 50%\n    when: a",
        '  - "Why?":\n      priority: "0.5"\n      roles: [a]',
        "  - query: Why?\n  priority: .5\n  when:\n    roles: a",
        "\t- Query: Why?\n\t\tpriority: 0.5\n\t\twhen:\n\t\t\troles:\n\t\t\t\t* a",
        "  - # comment\n    # another\n    query: Why?\n    priority: 0.5 #1\n    when: a",
        "  -\n    query: Why?\n    priority: 0.5\n    when: [a]",
    ],
)
def test_a_cue_with_settings(typed):
    cues = front(f"recall_queries:\n{typed}\n  - Next?").fields["recall_queries"]
    assert cues == [{"query": "Why?", "priority": 0.5, "when": {"roles": ["a"]}}, "Next?"]


@pytest.mark.parametrize(
    "word", ['"false"', "False", "no", "off", "0", "NO # comment", "false #12", "“false”", "\u00a0false"]
)
def test_ways_to_say_false(word):
    assert fields(f"inherits: {word}") == {"inherits": False}


def test_a_key_written_twice_keeps_its_stricter_value():
    file = front("inherits: false\ninherits: true\nsensitivity: private\nsensitivity: public")
    assert file.fields == {"inherits": False, "sensitivity": "private, public"}


def test_yaml_anchors_and_merges_work():
    text = "x-base: &base\n  priority: 1\ntags: &t\n  - a\nexclude: *t\nrecall_queries:\n  - <<: *base\n    query: Why?"
    assert fields(text) == {"tags": ["a"], "exclude": ["a"], "recall_queries": [{"query": "Why?", "priority": 1}]}


def test_json_is_frontmatter_too():
    assert fields('{"tags": ["a"],\n "inherits": false}') == {"tags": ["a"], "inherits": False}


def test_backend_options_are_typed_but_never_dates():
    options = fields("backends:\n\tm:\n\t\ta: [1, 0.5, yes, ~, '2', 010, 2026-01-02, 10:00]")["backends"]
    assert options == {"m": {"a": [1, 0.5, True, None, "2", "010", "2026-01-02", "10:00"]}}


def test_a_python_tag_runs_nothing(tmp_path):
    file = front(f"tags: !!python/object/apply:os.mkdir [{tmp_path}/made]")
    assert file.fields == {"tags": [f"{tmp_path}/made"]}
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("typed", "fix"),
    [
        ("inherits: maybe", "true or false"),
        ("schema: memhooks/v9", "`memhooks/v1`"),
        ("anchors: yes", "`local`, `file` or `off`"),
        ("bank: [a, b]", "after the colon"),
        ("backends: mem0", "mem0: {top_k: 4}"),
        ("memory_types: [facts]", "`world`"),
        ("recall_queries: [{priority: 1}]", "add one"),
        ("exclude: [{a: b}]", "in quotes"),
    ],
)
def test_a_bad_value_costs_only_itself(typed, fix):
    file = front(f"{typed}\ntags: [a]")
    assert places(file) == [("error", 2, "bad-value")]
    assert fix in file.problems[0].fix
    assert file.fields["tags"] == ["a"] and not file.is_broken


def test_include_is_not_taken_for_exclude():
    file = front("include: [a]")
    assert file.fields == {} and places(file) == [("warning", 2, "unknown-key")]


@pytest.mark.parametrize(
    ("typed", "line"),
    [
        ("bank: a\ntags: [a, b\nscope: c", 3),
        ('bank: a\nrecall_queries:\n  - "Why?\n  - Next?', 4),
        ("tags:\n  - a\nSome prose here.\nbank: a", 4),
        ("tags: a\n  - b", 3),
        ("- Why?", 2),
        ("backends:\n  a: *nothing", 3),
    ],
)
def test_what_is_ambiguous_is_refused_at_its_line(typed, line):
    file = front(typed)
    assert file.is_broken and places(file) == [("error", line, "syntax")]


@pytest.mark.parametrize("conflicted", ["tags: [a]", "Prose."])
def test_conflict_markers(conflicted):
    text = "---\ninherits: false\ntags: [a]\n---\nProse.\n"
    file = read(text.replace(conflicted, f"<<<<<<< HEAD\n{conflicted}\n=======\nexclude: [b]\n>>>>>>> topic"))
    assert file.is_broken and file.fields["inherits"] is False
    assert [problem.code for problem in file.problems] == ["conflict"]


@pytest.mark.parametrize("typed", ["exclude: [a, b", "exclude:\n  - a\n  - b\nprose", 'exclude:\n  - a\n  - "b'])
def test_a_broken_exclude_still_holds(typed):
    file = front(typed)
    assert file.is_broken and file.fields == {"exclude": ["a", "b"]}


BOMB = "x-0: &a0 [a, a]\n" + "".join(f"x-{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}, *a{n}]\n" for n in range(25))
DEEP_BY_ALIAS = "x-0: &a0 []\n" + "".join(f"x-{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("typed", "limit"),
    [
        ("#" * MAX_BYTES, "256 KiB"),
        ("tags: " + "[" * 100_000 + "]" * 100_000, "32 levels"),
        ("backends:\n" + "".join(f"{' ' * n}a:\n" for n in range(1, 40)), "32 levels"),
        (DEEP_BY_ALIAS, "32 levels"),
        (BOMB, "aliases expanded"),
        (f"x-a: &a {'a' * 100_000}\ntags: [{'*a, ' * 1000}]", "aliases expanded"),
    ],
    ids=range(6),
)
def test_limits_are_named(typed, limit):
    file = front(f"inherits: false\n{typed}")
    assert file.is_broken and limit in file.problems[0].cause
    assert file.fields == {"inherits": False}


def test_the_deepest_nesting_allowed():
    assert fields("tags: " + "[" * 31 + "a" + "]" * 31) == {"tags": ["a"]}


@pytest.mark.parametrize("data", [bytes(range(256)) * 4, CLEAN.encode("utf-16-le")])
def test_binary_data_is_no_guidance(data):
    assert "UTF-8" in read(data).problems[0].fix


def test_code_in_the_body_is_only_text():
    body = "Write `<!-- x -->`.\n\n```\n<!-- memhooks:auto:start -->\n- `a.py`\n<<<<<<< HEAD\nrecall_queries:\n```"
    file = read(body)
    assert (file.guidance, file.anchors, file.problems) == (body, [], [])


def test_cues_below_the_frontmatter_are_pointed_out():
    assert places(read("---\n---\nrecall_queries:\n  - Why?\n")) == [("warning", 3, "framing")]


def test_a_block_that_never_ends_is_still_no_guidance():
    file = read("Prose.\n<!-- memhooks:auto:start -->\n- `a.py`\n- `/etc/passwd`\n- `.git/config`\n- `C:\\x`\n")
    assert (file.guidance, file.anchors) == ("Prose.", ["a.py"])
    assert [problem.line for problem in file.problems] == [2, 4, 5, 6]


def test_bad_notes_cost_only_themselves():
    file = read(CLEAN + "<!-- memhooks:notes:start -->\n```json\n[oops\n```\n<!-- memhooks:notes:end -->\n")
    assert file.fields == FIELDS and places(file) == [("error", 12, "syntax")]


@pytest.mark.parametrize("edge", ["", "# "])
def test_a_private_span_may_cover_entries(edge):
    text = f"recall_queries:\n  {edge}<private>\n  - Hidden?\n  {edge}</private>\n  - Shown?"
    assert fields(text) == {"recall_queries": ["Shown?"]}


def test_positions_hold_with_line_ends_kept():
    lines = "\r\n---\r\ntags: a\r\n---\r\n<!-- memhooks:auto:start -->\r\n- `a`\r\n<!-- memhooks:auto:end -->\r\n"
    lines = lines.splitlines(keepends=True)
    assert layout.frame(lines) == layout.Frame(1, range(2, 3), 3)
    assert layout.blocks(lines, 4) == [layout.Block(layout.ANCHORS, 4, range(5, 6), 6)]
