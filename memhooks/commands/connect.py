"""Add a memory server for this repository to your own config, after testing the connection and the bank.

What you leave out is taken from that system's usual variables and files. A key is never copied: the config only says
where it is kept. Run it again to change the address or the bank.
"""

import argparse
import os
import re
from urllib.parse import urlsplit

from memhooks.core.config import LOCAL, config_path, identity_of, load_settings
from memhooks.core.errors import MemHooksError, UsageError
from memhooks.core.redact import printable, scrub
from memhooks.core.repo import HOOK_FILE, find_repo
from memhooks.remote.inspection import check_backend
from memhooks.remote.setup import Proposal, propose, save
from memhooks_adapters.table import KINDS

EXAMPLES = """\
memhooks connect hindsight --url http://localhost:8888 --bank shop
memhooks connect mem0 --bank alice --key-env MEM0_API_KEY
memhooks connect claude-mem"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("backend", metavar="BACKEND", help=f"{', '.join(KINDS)}, or a name in your config")
    parser.add_argument("--url", type=_address, help="the address of its API")
    parser.add_argument("--bank", metavar="NAME", type=str.strip, help="the bank, workspace, project or id to read")
    parser.add_argument("--key-env", metavar="VAR", type=_variable, help="the environment variable that holds the key")
    parser.add_argument("--no-check", action="store_true", help="save without asking the server")


def run(args: argparse.Namespace) -> int:
    if args.backend == LOCAL:
        raise UsageError("`local` needs no connection: it is on unless your config's `backends` leaves it out")
    repo = find_repo(os.getcwd())
    settings = load_settings(repo)
    proposal = propose(repo, settings, args.backend, args.url, args.bank, args.key_env)
    print(printable(_summary(proposal)), flush=True)
    if not args.no_check:
        health = check_backend(repo, proposal.applied_to(settings), proposal.name)
        if health.state != "ok":
            hint = "name another with --bank" if health.state == "empty" else "mend that"
            raise MemHooksError(f"{proposal.name}: {health.detail}. Nothing was saved: {hint}, or add --no-check")
    save(settings, proposal)
    identity_of(repo).keep()
    print(
        f"{'Saved, unchecked,' if args.no_check else 'Checked, and saved'} for {settings.project} in {config_path()}."
    )
    if not (settings.enabled or os.path.exists(repo.absolute(HOOK_FILE))):
        print("Hooks act only in a repository that is opted in: memhooks init")
    return 0


def _summary(proposal: Proposal) -> str:
    table = proposal.table
    key = f"${table['key_env']}" if "key_env" in table else table.get("key_file", "none")
    address = scrub(table.get("url") or " ".join(table.get("command", ["no address"])))
    line = f"{proposal.name}: {address}, bank: {proposal.bank or 'none'}, key: {key}"
    return line + (f" (with settings from {' and '.join(proposal.origins)})" if proposal.origins else "")


def _address(text: str) -> str:
    url = text.strip()
    if re.match(r"(localhost|127\.0\.0\.1)(:|/|$)", url):
        url = f"http://{url}"
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("give an address such as https://memory.example.com or http://localhost:8888")


def _variable(text: str) -> str:
    """What is not a name may be the key itself, so the message must not repeat it."""
    name = text.removeprefix("$")
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) or not (name.isupper() or name in os.environ):
        raise argparse.ArgumentTypeError("give the name of an environment variable, such as MEM0_API_KEY, not the key")
    return name
