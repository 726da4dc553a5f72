"""A scripted model on loopback that speaks the four wire formats of the agent clients.

A step is one model reply: `TOOL:TEXT` (TEXT fills the tool's first required argument), `TOOL:{JSON arguments}`,
or `say:TEXT`, which ends the turn. When the steps run out the model says "done".
"""

import json
import threading
import uuid
from collections import deque
from collections.abc import Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
Reply = tuple[str, Any]  # (tool name, arguments), or ("say", text)


def anthropic(name: str, value: Any, uid: str) -> list[Json]:
    block: Json = {"type": "text", "text": ""}
    delta: Json = {"type": "text_delta", "text": value}
    if name != "say":
        block = {"type": "tool_use", "id": f"toolu_{uid}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(value)}
    usage = {"input_tokens": 10, "output_tokens": 1}
    message = {"id": f"msg_{uid}", "type": "message", "role": "assistant", "model": "fake"}
    stop = "end_turn" if name == "say" else "tool_use"
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def chat(name: str, value: Any, uid: str) -> list[Json]:
    delta: Json = {"role": "assistant", "content": value}
    if name != "say":
        function = {"name": name, "arguments": json.dumps(value)}
        call = {"index": 0, "id": f"call_{uid}", "type": "function", "function": function}
        delta = {"role": "assistant", "content": None, "tool_calls": [call]}
    choice = {"index": 0, "delta": delta, "message": delta}  # one shape, streamed or not
    choice["finish_reason"] = "stop" if name == "say" else "tool_calls"
    return [{"id": uid, "object": "chat.completion.chunk", "model": "fake", "choices": [choice]}]


def responses(name: str, value: Any, uid: str) -> list[Json]:
    namespace, _, tool = name.rpartition(".")
    item: Json = {"name": tool, "namespace": namespace or None, "call_id": f"call_{uid}"}
    if name == "say":
        content = [{"type": "output_text", "text": value}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{uid}", "content": content}
    elif isinstance(value, str):
        item.update(type="custom_tool_call", input=value)
    else:
        item.update(type="function_call", arguments=json.dumps(value))
    return [
        {"type": "response.created", "response": {"id": uid}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": uid}},
    ]


def gemini(name: str, value: Any, uid: str) -> list[Json]:
    part = {"text": value} if name == "say" else {"functionCall": {"name": name, "args": value}}
    content = {"role": "model", "parts": [part]}
    return [{"responseId": uid, "candidates": [{"content": content, "finishReason": "STOP"}]}]


ROUTES = {
    "/messages": anthropic,
    "/chat/completions": chat,
    "/responses": responses,
    ":streamGenerateContent": gemini,
    ":generateContent": gemini,
}


def parse_step(step: str, tools: list[Json]) -> Reply:
    name, _, text = step.partition(":")
    if name != "say" and text.startswith("{"):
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

    def answer(self, path: str, body: Json) -> Reply:
        """Record a request. One that offers no tools (a title, a summary) uses up no step."""
        holders = [body, *body.get("input", [])]  # Codex can list its tools in an input item
        tools = [tool for holder in holders for tool in holder.get("tools") or []]
        with self.lock:
            step = self.steps.popleft() if tools and self.steps else "say:done"
            self.requests.append({"path": path, "body": body, "reply": step, "offers_tools": bool(tools)})
        return parse_step(step, tools)


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        dialect = next((f for suffix, f in ROUTES.items() if path.endswith(suffix)), None)
        if dialect is None:
            return self.send_error(404)
        body = json.loads(raw)
        events = dialect(*self.server.answer(path, body), uuid.uuid4().hex[:16])
        kind, text = "application/json", json.dumps(events[0])
        if body.get("stream") or ":stream" in path:
            kind, text = "text/event-stream", ""
            for event in events:
                text += f"event: {event['type']}\n" if "type" in event else ""
                text += f"data: {json.dumps(event)}\n\n"
            text += "data: [DONE]\n\n" if dialect is chat else ""
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self) -> None:
        self.send_error(404)

    def log_message(self, format: str, *args: Any) -> None:
        pass
