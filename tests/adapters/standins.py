"""Stand-ins for the two servers that no package holds. tests/real/backends/test_sdks.py holds them to the SDKs."""

import copy
import uuid

from memhooks.core.words import terms
from tests.adapters.stub import KEY, Stub


class StandIn(Stub):
    key = KEY
    scheme = ""

    def __init__(self):
        super().__init__()
        self.stored = []
        self.created = []  # what a get-or-create call would have made

    def contents(self):
        return copy.deepcopy([self.stored, self.created])

    def config(self, bank):
        return f'[backends.{self.kind}]\nurl = "{self.url}"\nbank = "{bank}"\nkey_env = "MEMORY_SERVER_KEY"\n'

    def answer(self, call):
        if call.headers.get("Authorization") != f"{self.scheme} {self.key}":
            return 401, {"detail": "Invalid key"}
        reply = self.route(call, call.body or {})
        return (404, {"detail": "Not found"}) if reply is None else reply


class Mem0Platform(StandIn):
    kind, scheme = "mem0", "Token"

    def seed(self, bank, seeds):
        for seed in seeds:
            fields = {"categories": [*seed.tags], "metadata": {"source": seed.source}, "app_id": bank}
            self.stored.append({"memory": seed.text, **fields, **_stamp(seed)})

    def config(self, bank):
        return super().config(bank) + 'api = "platform"\n'

    def route(self, call, body):
        stored = [record for record in self.stored if not (body.get("latest_only") and record.get("replaced_by"))]
        match call.method, call.path:
            case "GET", "/v1/ping/":
                return {"org_id": "org", "project_id": "project", "user_email": "test@example.invalid"}
            case "POST", "/v3/memories/search/":
                scored = _nearest(body["query"], _matching(stored, body["filters"]), "memory")
                hits = [(score, record) for score, record in scored if score >= body["threshold"]][: body["top_k"]]
                return {"results": [hit | {"score": n / 2, "score_breakdown": {"semantic": n}} for n, hit in hits]}
            case "POST", "/v3/memories/":
                return {"next": None, "previous": None, "results": _matching(stored, body["filters"])}
        return next((record for record in self.stored if call.path == f"/v1/memories/{record['id']}/"), None)


class Honcho(StandIn):
    """With a `peer`, seeds become conclusions about it; without, messages."""

    kind, scheme = "honcho", "Bearer"

    def __init__(self, peer=""):
        super().__init__()
        self.peer = peer

    def seed(self, bank, seeds):
        for seed in seeds:
            message = {"peer_id": "dev", "metadata": {"tags": [*seed.tags]}, "token_count": 1}
            own = {"observer_id": self.peer, "observed_id": self.peer} if self.peer else message
            self.stored.append({"content": seed.text, "workspace_id": bank, "session_id": "s", **own, **_stamp(seed)})

    def config(self, bank):
        return super().config(bank) + (f'peer = "{self.peer}"\n' if self.peer else "")

    def route(self, call, body):
        workspace, _, route = call.path.removeprefix("/v3/workspaces").lstrip("/").partition("/")
        stamp = {"created_at": "2025-01-01T00:00:00Z", "workspace_id": workspace}
        stored = [record for record in self.stored if record["workspace_id"] == workspace]
        kept = [record for record in stored if ("peer_id" in record) != route.startswith("conclusions")]
        filters = body.get("filters") or {}
        match route.split("/"):
            case [""] | ["peers"] | ["sessions"]:
                self.created.append(call.path)
                return {"id": body["id"], "is_active": True, **stamp}
            case ["search"]:
                nearest = _nearest(body["query"], _matching(kept, filters), "content")
                return [record for _, record in nearest][: body["limit"]]
            case ["conclusions", "query"]:
                nearest = _nearest(body["query"], _matching(kept, filters), "content")
                return [record for score, record in nearest if 1 - score <= body["distance"]][: body["top_k"]]
            case ["conclusions", "list"]:
                return _page(sorted(_matching(kept, filters), key=lambda record: record["created_at"])[::-1], call)
            case ["peers", "list"]:
                return _page(_matching([{"id": self.peer or "dev", **stamp}] * bool(stored), filters), call)
            case ["peers", peer, "chat"]:
                self.created += [peer] * (peer != self.peer)
                return {"content": "A model's answer."}
            case ["sessions", "s", "messages", id]:
                return next((record for record in kept if record["id"] == id), None)
        return None


def _stamp(seed):
    return {"id": str(uuid.uuid4()), "created_at": f"{seed.date}T12:00:00Z"}


def _page(items, call):
    size = int(call.params["size"])
    return {"items": items[:size], "total": len(items), "page": 1, "size": size, "pages": 1}


def _nearest(query, records, field):
    """Shared words stand in for an embedding: one is just enough to pass the usual floor."""
    scored = [(1 - 0.68 ** len({*terms(query)} & {*terms(record[field])}), record) for record in records]
    return sorted(scored, key=lambda pair: -pair[0])


def _matching(records, filters):
    return [record for record in records if _holds(record, filters)]


def _holds(value, test):
    if not isinstance(test, dict):
        return value == test
    operators = {
        "AND": lambda parts: all(_holds(value, part) for part in parts),
        "OR": lambda parts: any(_holds(value, part) for part in parts),
        "NOT": lambda parts: not any(_holds(value, part) for part in parts),
        "in": lambda choices: bool({*value} & {*choices}),
        "gte": lambda bound: value >= bound,
        "lte": lambda bound: value <= bound,
    }
    return all(operators[key](part) if key in operators else _holds(value.get(key), part) for key, part in test.items())
