"""Which project to read, at which address, with which token. All as `gh` does, but a clone cannot name a host.

A remote only picks among the hosts that the user has named: github.com and those that `gh` is logged in to.
"""

import os
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from memhooks.core import git, programs
from memhooks.core.errors import MemHooksError, UsageError
from memhooks.core.quoting import token as shown
from memhooks.core.repo import Repo

_PUBLIC = "github.com"
_REMOTES = ("upstream", "github", "origin")  # a fork's pull requests are in its upstream
_PROJECT = re.compile(
    r"(?:(?:[\w+]+://)?(?:[^/]*@)?(?P<host>[\w.-]+)(?::\d+/|[:/]+))?(?P<name>\w[\w.-]*/(?!\.\.?$)[\w.-]+)", re.ASCII
)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN")
_ENTERPRISE_VARIABLES = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_GH_SECONDS = 60  # a keyring may ask to be unlocked


@dataclass(frozen=True)
class Login:
    api: str
    project: str  # OWNER/NAME
    origin: str  # where the token is from, in words
    token: str = field(repr=False)


def login_for(repo: Repo, choice: str) -> Login:
    """`choice` is the user's `[HOST/]OWNER/NAME`, or empty."""
    choice = choice or os.environ.get("GH_REPO", "")
    remote, logins = _remote_url(repo), _gh_logins()
    host, project = _parsed(choice or remote)
    variables: tuple[str, ...]
    if api := os.environ.get("GITHUB_API_URL", ""):  # as in GitHub Actions, whose GITHUB_TOKEN is for this address
        host, variables = _host_of(api), (*_VARIABLES, *_ENTERPRISE_VARIABLES)
    else:
        host = _named_host(host if choice else "", _parsed(remote)[0] if remote else "", logins)
        is_cloud = host == _PUBLIC or host.endswith(".ghe.com")
        api = f"https://api.{host}" if is_cloud else f"https://{host}/api/v3"
        variables = _VARIABLES if is_cloud else _ENTERPRISE_VARIABLES
    tokens = [(name, os.environ[name].strip()) for name in variables if os.environ.get(name)]
    origin, token = tokens[0] if tokens else ("your gh login", logins.get(host) or _ask_gh(host, logins))
    if not token:
        raise MemHooksError(f"there is no token for {host}; run `gh auth login`, or set {variables[0]}")
    if not re.fullmatch(r"[!-~]+", token):
        raise MemHooksError(f"the token from {origin} has a space or another character that no token has")
    return Login(api, project, origin, token)


def _named_host(chosen: str, of_remote: str, logins: dict[str, str]) -> str:
    """As the user named it, which may be with a port."""
    own = os.environ.get("GH_HOST", "").lower()
    wanted = chosen or own.partition(":")[0] or of_remote or _PUBLIC
    for name in (own, _PUBLIC, *logins):
        if name.partition(":")[0] == wanted:
            return name
    raise MemHooksError(
        f"{shown(wanted)} is not a GitHub host that you have named, so it is given no token; "
        "if it is one, run `gh auth login --hostname HOST` or set GH_HOST"
    )


def _parsed(address: str) -> tuple[str, str]:
    """The host, if it names one, and the project."""
    if not (match := _PROJECT.fullmatch(address.rstrip("/").removesuffix(".git"))):
        raise UsageError("cannot tell which project to read; name it with --repo [HOST/]OWNER/NAME")
    host = (match["host"] or "").lower()
    return _PUBLIC if host.endswith(f".{_PUBLIC}") else host, match["name"]


def _remote_url(repo: Repo) -> str:
    """Of the first remote that is on some host."""
    lines = git.text(repo, "config", "--get-regexp", r"^remote\..*\.url$", ok=(0, 1)).splitlines()
    urls = {key[len("remote.") : -len(".url")]: url for key, _, url in (line.partition(" ") for line in lines)}
    ordered = [*(urls[name] for name in _REMOTES if name in urls), *urls.values()]
    return next((url for url in ordered if ":" in url and _PROJECT.fullmatch(url.rstrip("/"))), "")


def _host_of(api: str) -> str:
    parts = urlsplit(api)
    if "@" in parts.netloc or not (parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in _LOOPBACK)):
        raise UsageError("GITHUB_API_URL must begin with https:// and hold no user name")
    return parts.netloc.lower().removeprefix("api.")


def _gh_logins() -> dict[str, str]:
    """The hosts that `gh` is logged in to, each with its token unless that is in a keyring."""
    env = os.environ.get
    windows = env("APPDATA") and os.name == "nt" and Path(os.environ["APPDATA"], "GitHub CLI")
    shared = env("XDG_CONFIG_HOME") and Path(os.environ["XDG_CONFIG_HOME"], "gh")
    file = Path(env("GH_CONFIG_DIR") or shared or windows or Path.home() / ".config/gh", "hosts.yml")
    try:
        hosts = yaml.safe_load(file.read_bytes()) or {}
        return {str(host).lower(): str((entry or {}).get("oauth_token") or "") for host, entry in hosts.items()}
    except FileNotFoundError:
        return {}
    except (yaml.YAMLError, AttributeError):  # the parser's message would quote a token
        raise MemHooksError(f"{file} is damaged; run `gh auth login`") from None


def _ask_gh(host: str, logins: dict[str, str]) -> str:
    if host not in logins or not (program := programs.find("gh")):
        return ""
    command = [program, "auth", "token", "--hostname", host]
    try:
        done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, timeout=_GH_SECONDS)
    except subprocess.TimeoutExpired:
        raise MemHooksError("`gh auth token` gave no answer; is your keyring locked?") from None
    return "" if done.returncode else done.stdout.decode(errors="replace").strip()
