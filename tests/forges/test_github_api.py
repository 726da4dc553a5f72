"""`import github` against a loopback server. Nothing here may reach GitHub itself."""

import os
import subprocess
import time

import pytest

from memhooks.core.errors import MemHooksError
from memhooks.core.repo import find_repo
from memhooks.forges.github.login import login_for
from memhooks.local.reviews import index, kept
from tests.forges.github import comment, pull, thread, write_backup
from tests.forges.server import TOKEN, Server
from tests.support import MEMHOOKS

REASON = "Seven seconds, because the gateway bans a merchant who retries sooner."


@pytest.fixture(autouse=True)
def no_login(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("GH_", "GITHUB_"))]:
        monkeypatch.delenv(name)


@pytest.fixture
def server(project, monkeypatch):
    project.commit("Start", {"pay.py": "pause_between(attempts, seconds=7)\n"})
    project.git("remote", "add", "origin", "git@github.example:acme/shop.git")
    with Server(pull(number, f"Change {number}", comment(f"{REASON} {TOKEN}")) for number in range(1, 6)) as running:
        monkeypatch.setenv("GITHUB_API_URL", f"{running.address}/api/v3")
        monkeypatch.setenv("GH_TOKEN", TOKEN)
        yield running


def kept_pulls(project):
    files = kept.files_in(index.kept_folders(find_repo(str(project.root))))
    return {one.number: one for one in map(kept.load, files.values())}


def read_by(server):
    return [int(path.split("/")[-2]) for path in server.asked if "/reviews" in path]


def assert_resumes(project, server, home, said):
    assert kept_pulls(project).keys() == {4, 5}
    server.fault, server.asked = lambda path: None, []
    done = project.run("import", "github")
    assert "5 pull requests (2 unchanged, 3 new)" in done.stdout and read_by(server) == [3, 2, 1]
    files = [file for folder in (home, project.root) for file in folder.rglob("*") if file.is_file()]
    assert TOKEN not in said + done.stdout + done.stderr
    assert not [file for file in files if TOKEN.encode() in file.read_bytes()]


def test_the_api_gives_what_a_backup_does_and_then_only_what_changed(project, server, tmp_path):
    said = thread("pay.py", "pause_between(attempts, seconds=7)", 1, *(comment(f"{REASON} {n}") for n in range(5)))
    commits = [("a" * 40, "2024-03-01T09:00:00Z", "Wait\n\nLonger.")]
    one = pull(2, "Wait", comment("Hm"), "closed", threads=[said], discussion=[comment("No")], commits=commits)
    server.pulls[1] = one | {"files": [{"filename": "pay.py"}], "reviews": [comment("Draft") | {"state": "PENDING"}]}
    assert "(5 new)" in project.run("import", "github", "--dry-run").stdout and not kept_pulls(project)
    project.run("import", "github")
    from_api = kept_pulls(project)[2]
    assert from_api.paths == ["pay.py"] and f"{REASON} 4" in project.run("recall", "pay.py:1").stdout

    server.asked = []
    server.pulls[0]["pull"] |= {"updated_at": "2025-01-01T00:00:00Z", "title": "Renamed"}
    assert "(4 unchanged, 1 updated)" in project.run("import", "github").stdout
    assert read_by(server) == [1] and not any("page=3" in path for path in server.asked)

    os.remove(next(iter(kept.files_in(index.kept_folders(find_repo(str(project.root)))).values())))
    assert "(4 unchanged, 1 new)" in project.run("import", "github").stdout

    project.run("import", "github", "--from", write_backup(tmp_path / "backup", one))
    from_backup = kept_pulls(project)[2]
    assert from_backup.revision != from_api.revision
    assert vars(from_backup) | {"revision": "", "paths": []} == vars(from_api) | {"revision": "", "paths": []}


@pytest.mark.parametrize(
    ("status", "headers", "body", "cause"),
    [
        (401, {}, {"message": f"Bad credentials {TOKEN}"}, "401 (Bad credentials [redacted]); the token from GH_TOKEN"),
        (403, {}, {"message": "Resource protected by SAML"}, "403 (Resource protected by SAML)"),
        (404, {}, {"message": "Not Found"}, "404 (Not Found); there is no acme/shop"),
        (403, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": 1 << 33}, {}, "rate limit is reached until"),
        (429, {"retry-after": 600}, {}, "rate limit is reached until"),
        (502, {}, "<html>Unicorn</html>", "502 (Bad Gateway)"),
        (200, {}, "<html>Sign in</html>", "did not answer with a list"),
    ],
)
def test_a_failure_gives_its_cause_keeps_what_was_read_and_resumes(project, server, home, status, headers, body, cause):
    server.fault = lambda path: "page=2" in path and (status, headers, body)
    done = project.run("import", "github", status=1)
    assert cause in done.stderr and "run it again" in done.stderr and "2 pull requests (2 new)" in done.stdout
    assert sum("page=2" in path for path in server.asked) == (3 if status == 502 else 1)
    assert_resumes(project, server, home, done.stdout + done.stderr)


def test_a_killed_import_resumes(project, server, home):
    server.fault = lambda path: process.kill() if "/3/reviews" in path else None
    with subprocess.Popen([MEMHOOKS, "import", "github"], cwd=project.root) as process:
        assert process.wait(120)
    assert_resumes(project, server, home, "")


def test_one_pull_request_that_always_fails_holds_up_no_others(project, server):
    server.fault = lambda path: ("/4/" in path and (502, {}, "")) or ("/2/commits" in path and (422, {}, {}))
    assert "pull request 4: " in project.run("import", "github", status=1).stderr
    assert kept_pulls(project).keys() == {1, 2, 3, 5}
    server.fault = lambda path: None
    assert "(4 unchanged, 1 new)" in project.run("import", "github").stdout


def test_short_limits_are_waited_out_and_a_moved_project_is_followed(project, server):
    times = []

    def fault(path):
        times.append(time.time())
        limit = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(times[-1]) + 1}
        moved = {"Location": path.replace("repos/acme/shop", "repositories/7")}
        return {1: (403, {"retry-after": 1}, {}), 2: (301, moved, {}), 4: (200, limit, [])}.get(len(times))

    server.fault = fault
    done = project.run("import", "github")
    assert "(5 new)" in done.stdout and done.stderr.count("waiting") == 2
    assert times[1] - times[0] >= 1 and times[4] >= int(times[3]) + 1


@pytest.mark.parametrize(("status", "header", "form"), [(302, "Location", "{}"), (200, "Link", '<{}>; rel="next"')])
def test_no_other_host_is_followed(project, server, status, header, form):
    with Server() as other:
        server.fault = lambda path: (status, {header: form.format(other.address + path)}, [])
        assert "pointed to another host" in project.run("import", "github", status=1).stderr
        assert not other.asked


def login(project, remote, monkeypatch, choice="", **variables):
    """Only decides; it connects to nothing."""
    project.git("config", "remote.origin.url", remote)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    found = login_for(find_repo(str(project.root)), choice)
    return found.api, found.project, found.token


@pytest.mark.parametrize(
    ("remote", "host", "api", "token"),
    [
        ("git@github.com:acme/shop.git", "", "https://api.github.com", "cloud"),
        ("ssh://git@ssh.github.com:443/acme/shop", "", "https://api.github.com", "cloud"),
        ("https://me:pw@acme.ghe.com/acme/shop/", "acme.ghe.com", "https://api.acme.ghe.com", "cloud"),
        ("https://evil.example/acme/shop", "git.example:8443", "https://git.example:8443/api/v3", "server"),
    ],
)
def test_each_kind_of_host_has_its_address_and_its_token(project, monkeypatch, remote, host, api, token):
    variables = {"GH_TOKEN": "cloud", "GH_ENTERPRISE_TOKEN": "server", "GH_HOST": host}
    assert login(project, remote, monkeypatch, **variables) == (api, "acme/shop", token)


@pytest.mark.parametrize("host", ["evil.example", "github.com.evil.example", "github.com@evil.example", "evil.ghe.com"])
def test_a_clone_cannot_name_the_host(project, monkeypatch, host):
    with pytest.raises(MemHooksError, match="is given no token"):
        login(project, f"https://{host}/acme/shop", monkeypatch, GH_TOKEN="cloud", GH_ENTERPRISE_TOKEN="server")


def test_a_gh_login_names_a_host_and_a_forks_upstream_is_read(project, monkeypatch, home):
    with pytest.raises(MemHooksError, match="run `gh auth login`, or set GH_TOKEN"):
        login(project, "git@github.com:me/shop", monkeypatch)
    (hosts := home / ".config/gh/hosts.yml").parent.mkdir(parents=True)
    hosts.write_text("git.example:\n  oauth_token: mine\n")
    project.git("remote", "add", "upstream", "git@git.example:acme/shop")
    assert login(project, "git@git.example:me/shop", monkeypatch) == ("https://git.example/api/v3", "acme/shop", "mine")
    assert login(project, "git@git.example:me/shop", monkeypatch, "a/b") == (
        "https://git.example/api/v3",
        "a/b",
        "mine",
    )
    with pytest.raises(MemHooksError, match="must begin with https"):
        login(project, "git@git.example:me/shop", monkeypatch, GITHUB_API_URL="http://git.example/api/v3")


def test_a_token_in_the_keyring_is_asked_of_gh(project, monkeypatch, home):
    """A script stands in for `gh`, which could call GitHub by itself."""
    (hosts := home / ".config/gh/hosts.yml").parent.mkdir(parents=True)
    hosts.write_text("git.example:\n  user: me\n")
    (home / "gh").write_text('#!/bin/sh\n[ "$*" = "auth token --hostname git.example" ] && echo kept\n')
    (home / "gh").chmod(0o755)
    assert login(project, "git@git.example:a/b", monkeypatch, PATH=f"{home}:{os.environ['PATH']}")[2] == "kept"
