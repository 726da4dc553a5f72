"""The user's language models, behind OpenAI's chat protocol. One that fails makes way for the next."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any, TypeVar

from memhooks.core.config import Settings
from memhooks.remote.keys import key_of
from memhooks_adapters.base import BackendError
from memhooks_adapters.web import Calls, Server, StatusError, unless_missing

T = TypeVar("T")

_CONTEXT_TOKENS, _SECONDS, _PROBE_SECONDS = 4096, 300, 10
_BYTES_PER_TOKEN = 3  # talk about code takes more tokens than prose
_MOST_ROOM, _LEAST_ROOM = 60_000, 500
_BAD_REQUEST = (400, 413, 422)
_TOO_LONG = re.compile(r"^HTTP 413|context", re.IGNORECASE)
_CHAT = "/chat/completions"


class NonsenseError(BackendError):
    """The model answered, but not as asked. It may do better on other turns."""


class Model:
    """One `[summaries]` table, or one of its fallbacks, for one run."""

    def __init__(self, table: Mapping[str, Any]) -> None:
        self.name: str = table["model"]
        self.fault = ""  # its last one
        self._table = table
        self._is_out = self._is_plain = False
        tokens: int = table.get("context_tokens", _CONTEXT_TOKENS)
        self._reply_tokens = min(tokens // 4, 8000)
        self.room = min((tokens - self._reply_tokens) * _BYTES_PER_TOKEN, _MOST_ROOM)  # bytes for all that is sent

    def attempt(self, work: Callable[["Model"], T]) -> T | None:
        """What `work` gets from it, or None. Once it is down, slow or busy, it is not asked again in this run.

        A fault that may lie in the text costs only that text, or one conversation would bar all older ones for good.
        """
        before = self.room, self._is_plain
        while not self._is_out:
            try:
                return work(self)
            except BackendError as error:
                is_refused = isinstance(error, StatusError) and error.status in _BAD_REQUEST
                if is_refused and self._gives_way(error):
                    continue
                self.fault = f"{self.name}: {error}"
                self._is_out = not (is_refused or isinstance(error, NonsenseError))
                self.room, self._is_plain = before
                break
        return None

    def complete(self, instructions: str, text: str, schema: Mapping[str, Any]) -> str:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
        form = {"type": "json_schema", "json_schema": {"name": "summary", "schema": schema}}
        options = {"temperature": 0, "max_tokens": self._reply_tokens, "response_format": form}
        with self._calls(self._table.get("timeout", _SECONDS)) as calls:
            reply = calls.post(_CHAT, {"model": self.name, "messages": messages, **({} if self._is_plain else options)})
        match reply:
            case {
                "choices": [{"finish_reason": "length"}, *_],
                "usage": {"prompt_tokens": int(sent), "total_tokens": int(total)},
            } if total - sent < self._reply_tokens // 2:
                raise StatusError("its context ran out before its reply did; lower `context_tokens`", 413)
            case {"choices": [{"message": {"content": str(content)}}, *_]} if content:
                return content
            case {"choices": [{"finish_reason": "length"}, *_]}:  # it spent all its tokens on thinking
                raise NonsenseError("its reply was cut off; a larger `context_tokens` gives it more room")
        raise NonsenseError("the reply holds no message")

    def probe(self) -> None:
        """BackendError unless its server is there and takes the key. No model is run."""
        with self._calls(_PROBE_SECONDS) as calls:
            unless_missing(lambda: calls.get("/models"), (405, 501))

    def _gives_way(self, error: BackendError) -> bool:
        """Make the next request easier to take, if there is a way: shorter, or without what not all servers know."""
        if _TOO_LONG.search(str(error)):
            self.room //= 2
            return self.room >= _LEAST_ROOM
        was_plain, self._is_plain = self._is_plain, True
        return not was_plain

    @contextmanager
    def _calls(self, seconds: float) -> Iterator[Calls]:
        key, url = key_of(self._table), self._table["url"].rstrip("/").removesuffix(_CHAT)
        # Ollama and llama.cpp print their address without a path.
        with closing(Server(url if url.count("/") > 2 else f"{url}/v1", key)) as server:
            yield Calls(server, {"authorization": f"Bearer {key}"} if key else {}, seconds)


def models_of(settings: Settings) -> list[Model]:
    """In the order in which they are tried."""
    return [Model(table) for table in settings.models]
