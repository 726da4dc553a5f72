"""Which edited files may become anchors: not the ignored, the generated or the secret."""

from __future__ import annotations

import os

from memhooks.core import state
from memhooks.core.errors import MemHooksError
from memhooks.core.redact import scrub
from memhooks.routing.chain import SPELLINGS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memhooks.core.repo import Repo

_TOOL_FOLDERS = frozenset(
    """.hg .svn .venv .tox .idea .mypy_cache .pytest_cache .ruff_cache __pycache__ __generated__ __snapshots__
    node_modules site-packages .ssh .aws .gnupg .secrets""".split()  # noqa: SIM905
)
# Some projects keep source under these names, so a tracked file in one counts.
_OUTPUT_FOLDERS = frozenset(("build", "dist", "target", "venv", ".vscode", ".next"))
_GENERATED_ENDINGS = (
    *(".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", ".lock.json", ".lock.hcl", "-shrinkwrap.json"),
    *("/go.sum", "/go.work.sum", "/package.resolved", ".min.js", ".min.css", ".js.map", ".css.map", ".snap"),
    *(".pb.go", ".pb.cc", ".pb.h", "_pb2.py", "_pb2.pyi", "_pb2_grpc.py", ".g.dart", ".designer.cs"),
    *(".pyc", ".o", ".class", ".log", ".tmp", ".bak", ".orig", ".rej", ".swp", "~", "/.ds_store"),
)
_SECRET_ENDINGS = (
    *(".env", "/.envrc", "/.netrc", "/.npmrc", "/.pypirc", "/.pgpass", "/.htpasswd", "/.git-credentials"),
    *(".pem", ".key", ".p12", ".pfx", ".jks", ".keystore", ".kdbx", ".tfvars", ".tfstate", "kubeconfig"),
)
_SECRET_STEMS = ("credentials", "secret", "secrets", "service-account", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
_DATA_EXTENSIONS = ("", "json", "yaml", "yml", "toml", "ini", "txt", "xml", "properties", "enc", "pub")
_HEADER_BYTES, _HEADER_LINES = 2048, 10
_NOT_GENERATED = (":(exclude,attr:linguist-generated)", ":(exclude,attr:linguist-generated=true)")
_MAX_VERDICTS = 500


def eligible(repo: Repo, paths: Sequence[str]) -> list[str]:
    """The root-relative paths that may be anchors. Git is asked once for each, until an ignore rule changes."""
    paths = [path for path in paths if not is_ruled_out(path) and _is_written_by_hand(repo.absolute(path))]
    if not paths:
        return []
    cache = repo.worktree_state("eligible")
    verdicts: dict[str, tuple[object, bool]] = state.load(cache) or {}
    rules = {path: _rule_stamps(repo, path) for path in paths}

    def grounds(path: str, is_eligible: bool) -> object:
        return rules[path], is_eligible or repo.head()  # a commit may have made an ignored file tracked

    if unknown := [path for path in paths if not (old := verdicts.get(path)) or old[0] != grounds(path, old[1])]:
        kept = _not_ignored(repo, unknown)
        verdicts.update({path: (grounds(path, path in kept), path in kept) for path in unknown})
        state.save(cache, dict([*verdicts.items()][-_MAX_VERDICTS:]))
    return [path for path in paths if verdicts[path][1]]


def is_ruled_out(path: str) -> bool:
    """Whether the name alone shows a secret, a tool's output or a hook file."""
    *folders, name = path.lower().split("/")
    extension = name.rpartition(".")[2] if "." in name[1:] else ""
    return (
        path.rpartition("/")[2] in SPELLINGS
        or not _TOOL_FOLDERS.isdisjoint(folders)
        or f"/{name}".endswith(_GENERATED_ENDINGS + _SECRET_ENDINGS)
        or name.startswith((".env.", ".env-", ".env_"))
        or ".generated." in name
        or (extension in _DATA_EXTENSIONS and name.lstrip(".").partition(".")[0] in _SECRET_STEMS)
        or not path.isprintable()
        or "\\" in path  # a hook file reads it as a separator
        or scrub(path) != path
    )


def _is_written_by_hand(path: str) -> bool:
    """Whether it is a regular file with no generator's notice on top."""
    if not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            header = file.read(_HEADER_BYTES).lower().splitlines()[:_HEADER_LINES]
    except OSError:
        return False
    comments = b" ".join(line for line in header if line.lstrip().startswith((b"#", b"/", b"*", b"<!", b"--", b";")))
    return not (b"@generated" in comments or (b"generated" in comments and b"do not edit" in comments))


def _rule_stamps(repo: Repo, path: str) -> str:
    """Changes whenever one of the usual files that could ignore this path does."""
    names = (repo.prefix + path).split("/")
    top = repo.absolute("../" * repo.prefix.count("/"))
    folders = [os.path.join(top, *names[:depth]) for depth in range(len(names))]
    files = [os.path.join(folder, name) for folder in folders for name in (".gitignore", ".gitattributes")]
    if repo.common_dir:
        home = os.path.expanduser("~")
        config = os.environ.get("XDG_CONFIG_HOME") or os.path.join(home, ".config")
        files += [os.path.join(repo.common_dir, name) for name in ("config", "info/exclude", "info/attributes")]
        files += [os.path.join(config, "git", name) for name in ("config", "ignore", "attributes")]
        files += [os.path.join(home, name) for name in (".gitconfig", ".gitignore", ".gitignore_global")]
    return state.digest(repr([*map(state.stamp, files)]))


def _not_ignored(repo: Repo, paths: list[str]) -> list[str]:
    if repo.git_dir:
        from memhooks.core import git

        arguments = ("ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard", "--")
        try:
            listed = git.text(repo, *arguments, *map(git.literal, paths), *_NOT_GENERATED).split("\0")
        except MemHooksError:
            pass
        else:
            return [entry[2:] for entry in listed if not (entry.startswith("?") and _is_in_output_folder(entry[2:]))]
    from memhooks.routing.tree import is_ignored

    return [path for path in paths if not (_is_in_output_folder(path) or is_ignored(repo, path))]


def _is_in_output_folder(path: str) -> bool:
    return not _OUTPUT_FOLDERS.isdisjoint(path.split("/")[:-1])
