"""Hold a conversation between a real agent client and a scripted model, and see what the model was sent.

    talk = converse("claude", project.root, ["fix it"], ["Read:$PROJECT/src/a.py"])
    assert "a memory" in talk.sent[-1]

Clients get the test's scratch HOME and no variable but PATH. As root, they get a network with loopback alone.
"""

import functools
import json
import os
import shutil
import socket
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.real.clients.registry import program
from tests.support import PROJECT_ROOT

# Where no network of their own can be had, clients that call home meet a port that we hold and never open.
_CLOSED_PORT = socket.socket()
_CLOSED_PORT.bind(("127.0.0.1", 0))
CLOSED_URL = f"http://127.0.0.1:{_CLOSED_PORT.getsockname()[1]}"
_DEAD_PROXY = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), CLOSED_URL)
_DEAD_PROXY["NO_PROXY"] = "127.0.0.1"


@dataclass
class Conversation:
    requests: list  # each has the `body` that the model got and the step that was its `reply`
    output: str  # what the client printed

    @property
    def sent(self):
        """All the text of each request that offered tools, in order; requests for a title or a summary have none."""
        return ["\n".join(_strings(request["body"])) for request in self.requests if request["offers_tools"]]


def converse(client, cwd, prompts, steps=(), arguments=(), env=None):
    """Each further prompt resumes the conversation. `$PROJECT` in a step is `cwd`. The client must use every step."""
    launches = []
    for turn, prompt in enumerate(prompts):
        argv, variables = _LAUNCHERS[client](prompt, resume=turn > 0)
        launches.append(([*argv, *arguments], {**variables, **(env or {})}))
    return _run(client, cwd, launches, [step.replace("$PROJECT", str(cwd)) for step in steps])


def command(client, cwd, *arguments):
    """Run one of the client's own subcommands, such as `plugin install`, and return what it printed."""
    return _run(client, cwd, [(list(map(str, arguments)), {})], []).output


def _run(client, cwd, launches, steps):
    home = Path(os.environ["HOME"])
    (home / "tmp").mkdir(exist_ok=True)
    base = {"PATH": os.environ["PATH"], "HOME": str(home), "TMPDIR": str(home / "tmp"), "PWD": str(cwd)}
    base |= {"LANG": "C.UTF-8", **({} if _can_isolate() else _DEAD_PROXY)}
    launches = [([program(client), *argv], {**base, **variables}) for argv, variables in launches]
    plan = {"isolated": _can_isolate(), "cwd": str(cwd), "launches": launches, "steps": steps}
    sandbox = [*(["unshare", "-n"] if _can_isolate() else []), sys.executable, "-m", "tests.real.clients.sandbox"]
    done = subprocess.run(sandbox, cwd=PROJECT_ROOT, input=json.dumps(plan), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    output = "\n".join(run["output"] for run in result["runs"])
    assert not any(run["exit"] for run in result["runs"]), output
    assert not result["unused_steps"], output
    return Conversation(result["requests"], output)


@functools.cache
def _can_isolate():
    return (
        bool(shutil.which("unshare")) and not subprocess.run(["unshare", "-n", "true"], capture_output=True).returncode
    )


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _claude(prompt, resume):
    argv = ["-p", prompt, "--permission-mode", "acceptEdits", "--allowedTools", "Bash,Grep,Glob"]
    env = {"ANTHROPIC_BASE_URL": "$MODEL", "ANTHROPIC_API_KEY": "dummy"}
    return argv + ["--continue"] * resume, {**env, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}


def _hermes(prompt, resume):
    argv = ["chat", "-Q", "-q", prompt, "--provider", "custom", "-m", "fake", "--accept-hooks"]
    env = {"CUSTOM_BASE_URL": "$MODEL/v1", "OPENAI_API_KEY": "dummy"}
    # After an edit it tries to install a language server, and would wait long for the network.
    return argv + ["--continue"] * resume, {**env, "npm_config_offline": "true"}


def _codex(prompt, resume):
    provider = 'model_providers.fake={name="fake",base_url="$MODEL/v1",env_key="FAKE_KEY"}'
    argv = ["exec", "--trust", "--dangerously-bypass-hook-trust", "-c", provider, "-c", "model_provider=fake"]
    argv += ["-s", "workspace-write", "--skip-git-repo-check"]
    return [*argv, *["resume", "--last"] * resume, prompt], {"FAKE_KEY": "dummy"}


def _gemini(prompt, resume):
    path = Path(os.environ["HOME"]) / ".gemini/settings.json"
    path.parent.mkdir(exist_ok=True)
    settings = json.loads(path.read_text()) if path.exists() else {}
    settings.setdefault("security", {})["auth"] = {"selectedType": "gemini-api-key"}
    path.write_text(json.dumps(settings))
    env = {"GOOGLE_GEMINI_BASE_URL": "$MODEL", "GEMINI_API_KEY": "dummy", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    return ["-p", prompt, "-m", "gemini-2.5-pro", "--yolo", *["--resume", "latest"] * resume], env


def _opencode(prompt, resume):
    options = {"baseURL": "$MODEL/v1", "apiKey": "dummy"}
    fake = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"fake": {}}}
    env = {"OPENCODE_CONFIG_CONTENT": json.dumps({"provider": {"fake": fake}}), "OPENCODE_DISABLE_MODELS_FETCH": "1"}
    return ["run", "-m", "fake/fake", *["--continue"] * resume, prompt], {**env, "npm_config_offline": "true"}


def _copilot(prompt, resume):
    env = {"COPILOT_OFFLINE": "true", "COPILOT_PROVIDER_BASE_URL": "$MODEL/v1", "COPILOT_MODEL": "fake"}
    return ["-p", prompt, "--allow-all-tools", *["--continue"] * resume], {**env, "COPILOT_ALLOW_ALL": "true"}


_LAUNCHERS = {
    "claude": _claude,
    "hermes": _hermes,
    "codex": _codex,
    "gemini": _gemini,
    "opencode": _opencode,
    "copilot": _copilot,
}
