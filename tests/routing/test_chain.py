import errno
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from memhooks.core.repo import Repo, find_repo
from memhooks.routing import chain
from memhooks.routing.chain import active_roles, route_for
from memhooks.routing.exclude import Excludes
from memhooks.routing.tree import hook_files, is_ignored
from memhooks_adapters.base import Memory
from tests.support import Project

HOOK = "---\nrecall_queries:\n  - Why twice?\n---\n"
KEY = "ghp_" + "a1" * 18
SLOW_IMPORTS = {"yaml", "pydantic", "frontmatter", "pathspec", "re", "json", "typing", "enum", "collections"}


def route(project, path="", **options):
    return route_for(find_repo(str(project.root)), path, **options)


def settle():
    """A file is cached only once its time stamp can no longer hide a change."""
    time.sleep(0.03)


def imports_of(code):
    """The modules that `code` loads into a bare interpreter."""
    script = f"import sys; sys.path += {sys.path!r}; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-S", "-c", script], text=True).split())


def test_a_cached_route_imports_nothing_slow(project):
    project.write("MEMHOOKS.md", "---\nexclude: [old, docs/*]\n---\nThe token is a secret.\n")
    project.write("a/MEMHOOKS.md", HOOK)
    settle()
    code = (
        "from memhooks.core.repo import find_repo; from memhooks.routing.chain import route_for;"
        f"assert route_for(find_repo({str(project.root)!r}), 'a/b.py').cues"
    )
    assert "yaml" in imports_of(code)
    assert not imports_of(code) & SLOW_IMPORTS


def test_an_edit_of_the_same_size_is_seen(project):
    project.write("MEMHOOKS.md", HOOK)
    settle()
    route(project)
    project.write("MEMHOOKS.md", HOOK.replace("twice", "again"))
    assert route(project).cues[0].text == "Why again?"


def test_an_entry_of_another_shape_is_never_met(project, monkeypatch):
    project.write("MEMHOOKS.md", HOOK)
    settle()
    with monkeypatch.context() as older:
        older.setattr(chain, "SUMMARY_VERSION", 0)
        older.setattr(chain, "summarise", lambda file: {"old": "shape"})
        chain.summary(find_repo(str(project.root)), "MEMHOOKS.md")
    assert route(project).cues[0].text == "Why twice?"


def test_the_summarys_shape_goes_with_its_version(project):
    project.write("MEMHOOKS.md", "---\nrecall_queries: [{query: Why?, when: a}]\nowner: b\n---\nProse.")
    assert (chain.SUMMARY_VERSION, chain.summary(find_repo(str(project.root)), "MEMHOOKS.md")) == (
        1,
        {
            "fields": {"recall_queries": [{"query": "Why?", "when": {"roles": ["a"]}}]},
            "guidance": "Prose.",
            "anchors": [],
            "is_broken": False,
            "warnings": [
                "3: unknown key `owner` is ignored; remove it, or start it with `x-` if another tool reads it"
            ],
        },
    )


def test_no_hook_file_means_no_state(project, home):
    project.write("elsewhere/MEMHOOKS.md", HOOK)
    project.write("a/b.py", "")
    settle()
    assert not route(project, "a/b.py").has_hook_file
    assert not (project.root / ".git/memhooks").exists() and not (home / ".cache").exists()


def test_no_directory_is_listed(project, monkeypatch):
    project.write("a/b/MEMHOOKS.md", HOOK)
    settle()
    route(project, "a/b")
    with monkeypatch.context() as patch:
        patch.delattr(os, "scandir")
        patch.delattr(os, "listdir")
        assert route(project, "a/b/c.py").sources == ["a/b/MEMHOOKS.md"]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.symlink_to("../../outside.md"), "leaves the repository"),
        (lambda path: path.symlink_to("../.git/config"), "leaves the repository"),
        (lambda path: path.symlink_to("MEMHOOKS.md"), "symbolic links"),
        (lambda path: path.symlink_to("gone"), "No such file"),
        (os.mkfifo, "not a regular file"),
        (Path.mkdir, "not a regular file"),
    ],
)
def test_what_is_not_our_file_is_skipped(project, make, cause):
    project.write("../outside.md", "Outside.")
    project.write("MEMHOOKS.md", HOOK)
    make(project.write("a/x.py", "").with_name("MEMHOOKS.md"))
    found = route(project, "a/x.py")
    assert (found.sources, found.guidance) == (["MEMHOOKS.md"], [])
    assert len(found.warnings) == 1 and cause in found.warnings[0]


def test_links_inside_the_repository_work(project):
    project.write("shared/hooks.md", HOOK)
    project.write("a/x.py", "").with_name("MEMHOOKS.md").symlink_to("../shared/hooks.md")
    (project.root / "b").symlink_to("a")
    assert [cue.source for cue in route(project, "b/x.py").cues] == ["a/MEMHOOKS.md"]


@pytest.mark.parametrize("path", ["out/x.py", "../outside/x.py", "loop/x.py", "a\0b/c", "x" * 5000, "/"], ids=range(6))
def test_no_path_leads_out(project, path):
    project.write("../outside/MEMHOOKS.md", HOOK)
    project.write("MEMHOOKS.md", "")
    (project.root / "out").symlink_to("../outside")
    (project.root / "loop").symlink_to("loop")
    assert route(project, path).sources == ["MEMHOOKS.md"]


def test_a_misspelt_name_is_read_but_a_page_about_us_is_not(project):
    project.write("a/memhooks.md", HOOK)
    project.write("docs/memhooks.md", "---\ntitle: MemHooks\ntags: [tools]\n---\nHow we use it.\n")
    found = route(project, "a")
    assert found.cues and found.warnings == [
        "a/memhooks.md:1: the file is named `memhooks.md`; rename it to `MEMHOOKS.md`"
    ]
    assert not route(project, "docs").has_hook_file


def test_no_secret_reaches_a_route_or_the_cache(project):
    text = f"recall_queries: [Why {KEY}?]\n{KEY}: 1\nanchors: {KEY}\nbackends:\n  m: {{api_key: hunter2hunter2}}"
    project.write("MEMHOOKS.md", f"---\n{text}\n---\nUse {KEY}.\x1b]0;title\x07\n")
    settle()
    found = route(project)
    assert found.cues[0].text == "Why [redacted]?" and found.backends == {"m": {"api_key": "[redacted]"}}
    cache = b"".join(path.read_bytes() for path in project.root.glob(".git/memhooks/hookfiles/**/*") if path.is_file())
    assert b"[redacted]" in cache and b"ghp_" not in cache and b"hunter2" not in cache
    assert "\x1b" not in found.guidance[0].text


def test_a_flood_of_problems_is_cut_short(project):
    project.write("MEMHOOKS.md", "---\n" + "".join(f"key{n}: 1\n" for n in range(50)) + "---\n")
    assert route(project).warnings[4:] == ["MEMHOOKS.md:6: 46 more problems; run `memhooks validate`"]


@pytest.mark.parametrize("label", ["private", "[public, private]", "{a: b}", "<private>x</private>"])
def test_a_withheld_file_filters_and_shows_nothing(project, label):
    project.write("MEMHOOKS.md", f"---\nsensitivity: {label}\nexclude: [merger]\nsecret_plan: 1\n---\nProse.\n")
    found = route(project, sensitivities=["public"])
    assert (found.withheld, found.guidance, found.warnings) == (["MEMHOOKS.md"], [], [])
    assert [item.text for item in found.exclude] == ["merger"]


def test_accents_and_spacing_do_not_make_a_new_cue(project):
    project.write("MEMHOOKS.md", "---\nrecall_queries: Why  caf\u00e9?\n---\n")
    project.write("a/MEMHOOKS.md", "---\nrecall_queries: Why cafe\u0301?\n---\n")
    assert [cue.source for cue in route(project, "a").cues] == ["a/MEMHOOKS.md"]


def test_active_roles(monkeypatch):
    assert active_roles("") == []
    monkeypatch.setenv("MEMHOOKS_ROLE", "reviewer, tester,")
    assert active_roles("", "Explore", "tester") == ["Explore", "tester", "reviewer"]


@pytest.mark.parametrize(
    ("entry", "text", "tags", "path", "matches"),
    [
        ("legacy gateway", "Drop the LEGACY\ngateway.", [], None, True),
        ("legacy gateway", "gateway legacy", [], None, False),
        ("auth", "the author", [], None, False),
        ("old api", "", ["old-api"], None, True),
        ("old api", "old", ["api"], None, False),
        ("旧网关", "删除旧网关代码", [], None, True),
        ("???", "anything???", [], None, False),
        ("docs/old/", "", [], "docs/old/a/b.md", True),
        ("docs/old/", "", [], "src/docs/older.md", False),
        ("/adr/*.md", "", [], "docs/adr/1.md", False),
        ("**/Drafts/*", "", [], "docs/drafts/1.md", True),
        ("*-draft.md", "", [], "docs/1-draft.md", True),
        ("docs/[0-3]*", "", [], "docs/2.md", True),
        ("drafts", "", [], "drafts/1.md", False),
        ("docs/[z-a]\\", "", [], "docs/1.md", False),
        ("*a" * 40 + "*b", "", [], "b" + "a" * 200, False),
    ],
)
def test_exclude(entry, text, tags, path, matches):
    memory = Memory("m1", text, backend="local", source=path or "", tags=tags)
    assert Excludes(["unrelated", entry]).covers(memory) == bool(matches)


def test_a_pattern_that_cannot_match_imports_nothing_slow():
    code = "from memhooks.routing.exclude import Excludes; Excludes(['old/*']).covers_path('docs/a.md')"
    assert not imports_of(code) & SLOW_IMPORTS


@pytest.mark.parametrize("with_git", [True, False])
def test_hook_files(tmp_path, with_git):
    project = Project(tmp_path / "p", init=with_git)
    kept = ["MEMHOOKS.md", "a/MEMHOOKS.md", "a/build/MEMHOOKS.md", "a b/é/MEMHOOKS.md", "ab/memhooks.md"]
    for name in [*kept, "build/MEMHOOKS.md", "nested/MEMHOOKS.md"]:
        project.write(name, HOOK)
    project.write(".gitignore", "build/\n")
    project.write("a/.gitignore", "!build/\n")
    Project(project.root / "nested")
    (project.root / "loop").symlink_to(".")
    repo = Repo(str(project.root), str(project.root / ".git") if with_git else None)
    assert hook_files(repo) == kept
    assert hook_files(repo, "a") == kept[1:3]
    assert [is_ignored(repo, name) for name in ("build/x/y.py", "a/build/y.py", "build")] == [True, False, False]


def test_a_passing_read_error_is_not_cached(project, monkeypatch):
    def fail(repo, source):
        raise OSError(errno.EIO, "Input/output error")

    project.write("MEMHOOKS.md", HOOK)
    settle()
    with monkeypatch.context() as faulty:
        faulty.setattr(chain, "content", fail)
        assert "Input/output error" in route(project).warnings[0]
    assert route(project).cues[0].text == "Why twice?"
