"""A scripted model on loopback that speaks the four wire formats of the agent clients.

A step is one model reply: `TOOL:TEXT` (TEXT fills the tool's first required argument), `TOOL:{JSON arguments}`,
or `say:TEXT`, which ends the turn. When the steps run out the model says "done". For Claude Code, a JSON
list of arguments makes parallel calls. `$SEEN(PATTERN)` in a step is the pattern's last match in the request.
N steps in a row that open with `$TOGETHER(N)` are held until N agents have asked, so each agent gets one of them.
"""

import json
import re
import threading
import uuid
from collections import deque
from collections.abc import Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
Reply = tuple[str, Any]  # (tool name, arguments), or ("say", text)

SECONDS_TO_MEET = 120
SUMMARY = "say:<state_snapshot>Work went on.</state_snapshot>"  # in the form that Gemini CLI asks for


def anthropic(name: str, value: Any, uid: str, tokens: int) -> list[Json]:
    usage = {"input_tokens": tokens, "output_tokens": 1}
    message = {"id": f"msg_{uid}", "type": "message", "role": "assistant", "model": "fake"}
    events = [{"type": "message_start", "message": {**message, "content": [], "usage": usage}}]
    for index, item in enumerate(value if isinstance(value, list) else [value]):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": item}
        if name != "say":
            block = {"type": "tool_use", "id": f"toolu_{uid}{index}", "name": name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(item)}
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    stop = "end_turn" if name == "say" else "tool_use"
    return [
        *events,
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def chat(name: str, value: Any, uid: str, tokens: int) -> list[Json]:
    delta: Json = {"role": "assistant", "content": value}
    if name != "say":
        function = {"name": name, "arguments": json.dumps(value)}
        call = {"index": 0, "id": f"call_{uid}", "type": "function", "function": function}
        delta = {"role": "assistant", "content": None, "tool_calls": [call]}
    choice = {"index": 0, "delta": delta}
    choice["finish_reason"] = "stop" if name == "say" else "tool_calls"
    usage = {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
    return [{"id": uid, "object": "chat.completion.chunk", "model": "fake", "choices": [choice], "usage": usage}]


def responses(name: str, value: Any, uid: str, tokens: int) -> list[Json]:
    namespace, _, tool = name.rpartition(".")
    item: Json = {"name": tool, "namespace": namespace or None, "call_id": f"call_{uid}"}
    if name == "say":
        content = [{"type": "output_text", "text": value}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{uid}", "content": content}
    elif isinstance(value, str):
        item.update(type="custom_tool_call", input=value)
    else:
        item.update(type="function_call", arguments=json.dumps(value))
    usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
    return [
        {"type": "response.created", "response": {"id": uid}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": uid, "usage": usage}},
    ]


def gemini(name: str, value: Any, uid: str, tokens: int) -> list[Json]:
    part = {"text": value} if name == "say" else {"functionCall": {"name": name, "args": value}}
    content = {"role": "model", "parts": [part]}
    candidates = [{"content": content, "finishReason": "STOP"}]
    return [{"responseId": uid, "candidates": candidates, "usageMetadata": {"promptTokenCount": tokens}}]


ROUTES = {
    "/messages": anthropic,
    "/chat/completions": chat,
    "/responses": responses,
    ":streamGenerateContent": gemini,
    ":generateContent": gemini,
}


def parse_step(step: str, tools: list[Json]) -> Reply:
    name, _, text = step.partition(":")
    if name != "say" and text.startswith(("{", "[{")):
        return name, json.loads(text)
    for tool in tools:
        for spec in tool.get("functionDeclarations") or [tool.get("function", tool)]:
            for key in ("input_schema", "parameters", "parametersJsonSchema"):
                if spec.get("name") == name and spec.get(key, {}).get("required"):
                    return name, {spec[key]["required"][0]: text}
    return name, text


class Model(ThreadingHTTPServer):
    def __init__(self, steps: Sequence[str]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.steps = deque(steps)
        self.requests: list[Json] = []
        self.lock = threading.Lock()
        self.meetings: dict[int, threading.Barrier] = {}

    def answer(self, path: str, body: Json) -> Reply:
        """Record a request. One that offers no tools (a title, a summary) uses up no step."""
        holders = [body, *body.get("input", [])]  # Codex can list its tools in an input item
        tools = [tool for holder in holders for tool in holder.get("tools") or []]
        with self.lock:
            step = self.steps.popleft() if tools and self.steps else "say:done" if tools else SUMMARY
            self.requests.append({"path": path, "body": body, "reply": step, "offers_tools": bool(tools)})
        if together := re.match(r"\$TOGETHER\((\d+)\)", step):
            agents, step = int(together[1]), step[together.end() :]
            self.meetings.setdefault(agents, threading.Barrier(agents)).wait(SECONDS_TO_MEET)
        step = re.sub(r"\$SEEN\((.*?)\)", lambda seen: ["", *re.findall(seen[1], json.dumps(body))][-1], step)
        return parse_step(step, tools)


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        dialect = next((f for suffix, f in ROUTES.items() if path.endswith(suffix)), None)
        if dialect is None:
            self.send_error(404)
            return
        body = json.loads(raw)
        events = dialect(*self.server.answer(path, body), uuid.uuid4().hex[:16], len(raw) // 4)
        kind, text = "application/json", json.dumps(events[0])
        if body.get("stream") or ":stream" in path:
            kind, text = "text/event-stream", ""
            for event in events:
                text += f"event: {event['type']}\n" if "type" in event else ""
                text += f"data: {json.dumps(event)}\n\n"
            text += "data: [DONE]\n\n" if dialect is chat else ""
        elif dialect is chat:
            text = json.dumps({**events[0], "choices": [{**c, "message": c["delta"]} for c in events[0]["choices"]]})
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self) -> None:
        self.send_error(404)

    def log_message(self, format: str, *args: Any) -> None:
        pass
