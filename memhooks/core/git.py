"""Running git so that it never fetches, prompts, pages or obeys settings that change its output."""

from __future__ import annotations

import os
import subprocess

from memhooks.core import programs
from memhooks.core.errors import MemHooksError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Protocol

    class WorkTree(Protocol):
        """All that running git needs of a repository."""

        root: str


OLDEST_VERSION = (2, 27)  # the first with `log --no-mailmap`
_SETTINGS = (
    "color.ui=never",
    "core.quotePath=false",
    "core.fsmonitor=false",
    "diff.context=3",
    "diff.dstPrefix=b/",
    "diff.interHunkContext=0",
    "diff.noprefix=false",
    "diff.mnemonicPrefix=false",
    "diff.relative=false",
    "diff.srcPrefix=a/",
    "diff.submodule=short",
    "diff.suppressBlankEmpty=false",
    "gc.auto=0",
    "i18n.logOutputEncoding=UTF-8",
    "log.date=iso",
    "log.follow=false",
    "log.showRoot=true",
    "log.showSignature=false",
    "protocol.allow=never",
)
# What no setting can undo. git fails if a file that `diff.orderFile` or `blame.ignoreRevsFile` names is missing.
_DIFF_FLAGS = ("--no-color", "--no-ext-diff", "--no-textconv", "-O/dev/null")
_FLAGS = {
    "blame": ("--no-textconv", "--no-ignore-revs-file"),
    "diff": _DIFF_FLAGS,
    "grep": ("--no-color", "--no-column", "--no-full-name", "--no-recurse-submodules"),
    **dict.fromkeys(("log", "show"), (*_DIFF_FLAGS, "--no-mailmap", "--no-notes")),
}
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "",  # older git ignores GIT_NO_LAZY_FETCH; with no protocol a partial clone cannot fetch
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
# A git hook that calls us exports these for its own repository.
_FOREIGN = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_DIFF_OPTS")
# For long walks: by default git keeps whole packs mapped, which counts as hundreds of megabytes in use.
SMALL_CACHES = {
    "GIT_CONFIG_PARAMETERS": "'core.packedGitLimit=32m' 'core.packedGitWindowSize=2m' 'core.deltaBaseCacheLimit=24m'"
}


class GitError(MemHooksError):
    """git is missing, failed or ran out of time."""


def run(
    repo: WorkTree,
    *arguments: str,
    stdin: bytes = b"",
    ok: tuple[int, ...] = (0,),
    timeout: float | None = None,
    env: Mapping[str, str] | None = None,
) -> bytes:
    """The output of one git command, run in the root. Put paths after `--`, wrapped in `literal`."""
    with _start(repo, arguments, env) as process:
        try:
            output, errors = process.communicate(stdin, timeout)
        except BaseException as error:
            process.kill()
            if isinstance(error, subprocess.TimeoutExpired):
                raise GitError(f"git {arguments[0]} ran out of time") from None
            raise
    if process.returncode not in ok:
        raise _failure(arguments, errors)
    return output


def text(repo: WorkTree, *arguments: str, ok: tuple[int, ...] = (0,), timeout: float | None = None) -> str:
    """As `run`, decoded so that any file name survives."""
    return run(repo, *arguments, ok=ok, timeout=timeout).decode("utf-8", "surrogateescape")


def records(
    repo: WorkTree, *arguments: str, separator: bytes, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> Iterator[bytes]:
    """A long output, piece by piece, so that it is never held whole."""
    import tempfile

    with tempfile.TemporaryFile() as errors, _start(repo, arguments, env, errors.fileno()) as process:
        assert process.stdin and process.stdout
        try:
            with process.stdin:
                process.stdin.write(stdin)
            rest = b""
            while chunk := process.stdout.read(max(1 << 16, len(rest))):
                *whole, rest = (rest + chunk).split(separator)
                yield from filter(None, whole)
            if process.wait():
                errors.seek(0)
                raise _failure(arguments, errors.read())
            if rest:
                yield rest
        finally:
            process.kill()


def files(repo: WorkTree, *pathspecs: str) -> list[str]:
    """Those that are tracked, or not ignored. Git lists one that is in conflict several times; this does not."""
    listed = text(repo, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *pathspecs)
    return [*dict.fromkeys(listed.split("\0")[:-1])]


def literal(path: str) -> str:
    """A pathspec that means this path and is never a pattern."""
    return f":(literal){path or '.'}"


def version(repo: WorkTree) -> tuple[int, ...]:
    """Major and minor, from such as `git version 2.39.5 (Apple Git-154)`."""
    return tuple(map(int, text(repo, "version").split()[2].split(".")[:2]))


def _command(name: str, *arguments: str) -> list[str]:
    """Every call's full command line. A caller's own flags come last, and so win."""
    program = programs.find("git")
    if not program:
        raise GitError("cannot run git; install it and put it on PATH")
    settings = (word for setting in _SETTINGS for word in ("-c", setting))
    return [program, "--no-pager", *settings, name, *_FLAGS.get(name, ()), *arguments]


def _start(
    repo: WorkTree, arguments: tuple[str, ...], env: Mapping[str, str] | None, stderr: int = subprocess.PIPE
) -> subprocess.Popen[bytes]:
    inherited = {name: value for name, value in os.environ.items() if name not in _FOREIGN}
    try:
        return subprocess.Popen(
            _command(*arguments),
            cwd=repo.root,
            env={**inherited, **_ENVIRONMENT, **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
        )
    except OSError as error:
        raise GitError(f"cannot run git ({error.strerror}); install it and put it on PATH") from None


def _failure(arguments: tuple[str, ...], errors: bytes) -> GitError:
    lines = errors.decode("utf-8", "replace").strip().splitlines()
    cause = next((line for line in lines if line.startswith("fatal:")), lines[-1] if lines else "no message")
    return GitError(f"git {arguments[0]} failed: {cause}")
