from tests.support import Project, write_config

ROOT = (
    "---\nbank: shop\ntags: [shop]\nrecall_queries:\n  - Why one queue?\nbackends:\n  mem0: {top_k: 4}\n---\nBe kind.\n"
)
AUTH = "---\nexclude: [queue]\nrecall_queries:\n  - query: Why → rotate?\n    when: {roles: [reviewer]}\n---\n"


def test_json_names_the_file_behind_every_item(project):
    project.commit("start", {"MEMHOOKS.md": ROOT, "auth/MEMHOOKS.md": AUTH})
    route = project.json("explain", "new.py", cwd=project.root / "auth")
    assert (route["root"], route["target"]) == (str(project.root), "auth/new.py")
    assert route["guidance"] == [{"source": "MEMHOOKS.md", "value": "Be kind."}]
    assert route["origins"] == {
        "bank": "MEMHOOKS.md",
        "backends.mem0.top_k": "MEMHOOKS.md",
        "tags": {"shop": "MEMHOOKS.md"},
        "exclude": {"queue": "auth/MEMHOOKS.md"},
        "knowledge_pages": {},
        "anchors": {},
    }
    assert project.git("status", "--porcelain") == ""


def test_text_in_any_locale(project):
    project.commit("start", {"MEMHOOKS.md": ROOT, "auth/MEMHOOKS.md": AUTH})
    text = project.run("explain", "auth", "--format", "human", env={"PYTHONIOENCODING": "cp1252"}).stdout
    assert "Chain:  MEMHOOKS.md > auth/MEMHOOKS.md" in text
    assert "Why → rotate? (roles: reviewer)  auth/MEMHOOKS.md" in text
    assert "Why one queue? (removed by a more local `exclude`)" in text
    assert "backends.mem0.top_k: 4" in text
    assert "(for other roles)" in project.run("explain", "auth", "--role", "writer").stdout


def test_the_users_config_withholds_a_file(project):
    project.write("MEMHOOKS.md", "---\nsensitivity: private\nexclude: [merger]\ntags: [merger]\n---\nThe merger.\n")
    project.write("a/MEMHOOKS.md", "---\nsensitivity: public\nrecall_queries: Why?\n---\n")
    write_config('[defaults]\nsensitivities = ["public"]\n')
    for options in (["a"], ["a", "--format", "json"], ["--tree"]):
        output = project.run("explain", *options).stdout
        assert "withheld" in output and "merger" not in output


def test_it_says_which_root_it_chose(project, tmp_path):
    library = Project(tmp_path / "library")
    library.commit("start", {"MEMHOOKS.md": AUTH})
    project.commit("start", {"MEMHOOKS.md": ROOT, "auth/MEMHOOKS.md": AUTH})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "vendor/lib")
    route = project.json("explain", "vendor/lib/x.py")
    assert (route["root"], route["bank"]) == (str(project.root / "vendor/lib"), None)
    assert route["root_reason"].startswith(f"a submodule of {project.root}")

    project.git("worktree", "add", "-q", tmp_path / "linked")
    (tmp_path / "linked/MEMHOOKS.md").write_text("---\nbank: linked\n---\n")
    route = project.json("explain", tmp_path / "linked")
    assert route["bank"] == "linked" and "linked worktree" in route["root_reason"]

    route = project.json("explain", "auth", env={"MEMHOOKS_ROOT": str(project.root / "auth")})
    assert (route["sources"], route["root_reason"]) == (["MEMHOOKS.md"], "set by MEMHOOKS_ROOT")


def test_with_nothing_to_show(project):
    assert "memhooks init" in project.run("explain").stdout
    assert "memhooks init" in project.run("explain", "--tree").stdout
    assert "inside .git" in project.run("explain", ".git/config", status=2).stderr


def test_tree(project):
    files = {"MEMHOOKS.md": ROOT, "auth/MEMHOOKS.md": AUTH, "auth/vault/MEMHOOKS.md": "---\ninherits: no\n---\n"}
    project.commit("start", files | {"bad/MEMHOOKS.md": "---\ntags: [a\n---\n", "quiet/a.py": ""})
    for number in range(3):
        project.commit("work", dict.fromkeys(["auth/a.py", "bill ing/a.py", "bill ing/b.py"], str(number)))
    tree = project.json("explain", "--tree", cwd=project.root / "quiet")
    assert [(file["path"], file["status"], file["cues"], file["cuts_off"]) for file in tree["hook_files"]] == [
        ("MEMHOOKS.md", "ok", 1, []),
        ("auth/MEMHOOKS.md", "ok", 1, []),
        ("auth/vault/MEMHOOKS.md", "ok", 0, ["MEMHOOKS.md", "auth/MEMHOOKS.md"]),
        ("bad/MEMHOOKS.md", "broken", 0, []),
    ]
    assert tree["busy_directories"] == [{"path": "bill ing", "commits": 3, "nearest": "MEMHOOKS.md"}]
    text = project.run("explain", "--tree").stdout
    assert "cuts off MEMHOOKS.md, auth/MEMHOOKS.md" in text and "bill ing/  3 commits; routed by MEMHOOKS.md" in text
    assert len(project.json("explain", "--tree", "auth")["hook_files"]) == 2
