"""A model that makes the calls of a script, and keeps what each one brought back.

It speaks as much of OpenAI's Responses and Chat Completions APIs, and of Gemini's, as the clients
need.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Protocol

Json = dict[str, Any]

ANSWER = "The script has ended."
# As an argument, this stands for the id that the last `run_submit` gave.
LAST_RUN = "<the last run_id>"
# As a tool, this stands for the host's own search among its tools.
TOOL_SEARCH = "<tool search>"
EMPTY_VALUES = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": []}


@dataclass
class Call:
    tool: str
    arguments: Json


def cell(code: str, tool: str = "execute_code", **more: Any) -> Call:
    return Call(tool, {"language": "python3", "code": code, **more})


def after_searches(script: dict[str, Call]) -> dict[str, Call]:
    """Codex offers a tool only once a search has found it, so search for each by its name."""
    searches = {call.tool: Call(TOOL_SEARCH, {"query": call.tool}) for call in script.values()}
    return searches | script


@dataclass
class Received:
    """What the model was given after one call. Images are in base64."""

    text: str = ""
    images: list[str] = field(default_factory=list)
    tools: list[str] = field(default_factory=list)

    def reply(self) -> Json:
        """cellkeep's reply, out of whatever the client has put around it."""
        assert "{" in self.text, self.text
        reply: Json = json.JSONDecoder().raw_decode(self.text, self.text.index("{"))[0]
        return reply


def objects_in(value: Any) -> Iterator[Json]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from objects_in(item)


def after_last(items: list[Json], key: str, *values: str) -> list[Json]:
    last = max(index for index, item in enumerate(items) if item.get(key) in values)
    return items[last + 1 :]


def from_openai_parts(parts: str | list[Json]) -> Received:
    if isinstance(parts, str):
        return Received(parts)
    urls = [part["image_url"] for part in parts if "image_url" in part]
    images = [(url if isinstance(url, str) else url["url"]).partition(",")[2] for url in urls]
    return Received("\n".join(part["text"] for part in parts if "text" in part), images)


def joined(pieces: list[Received]) -> Received:
    return Received(
        "\n".join(piece.text for piece in pieces),
        [image for piece in pieces for image in piece.images],
        [tool for piece in pieces for tool in piece.tools],
    )


class Api(Protocol):
    def received(self, request: Json) -> Received:
        """What the request holds after the model's last turn."""

    def reply(self, request: Json, call: Call | None, call_id: str) -> Json | list[Json]:
        """The call, or else the last answer. A list is sent as a stream of events."""


class Responses:
    def received(self, request: Json) -> Received:
        items = after_last(request["input"], "type", "function_call", "tool_search_call")
        return joined([self.read(item) for item in items])

    def read(self, item: Json) -> Received:
        if item.get("type") == "tool_search_output":
            found = [tool for tool in objects_in(item["tools"]) if "parameters" in tool]
            return Received(tools=[tool["name"] for tool in found])
        return from_openai_parts(item.get("output") or item.get("content") or "")

    def reply(self, request: Json, call: Call | None, call_id: str) -> Json | list[Json]:
        item = {"id": call_id, "status": "completed", **self.item(request, call, call_id)}
        response = {
            "id": f"response_{call_id}",
            "object": "response",
            "created_at": 1,
            "model": request["model"],
            "status": "completed",
            "output": [item],
        }
        if not request.get("stream"):
            return response
        return [
            {"type": "response.output_item.done", "output_index": 0, "item": item},
            {"type": "response.completed", "response": response},
        ]

    def item(self, request: Json, call: Call | None, call_id: str) -> Json:
        if call is None:
            content = [{"type": "output_text", "text": ANSWER, "annotations": []}]
            return {"type": "message", "role": "assistant", "content": content}
        if call.tool == TOOL_SEARCH:
            search = {"type": "tool_search_call", "execution": "client"}
            return {**search, "call_id": call_id, "arguments": call.arguments}
        item = {"type": "function_call", "call_id": call_id, "name": call.tool}
        for group in objects_in(request):
            if group.get("type") == "namespace" and offered(group, call.tool):
                item["namespace"] = group["name"]
        return {**item, "arguments": json.dumps(call.arguments)}


class ChatCompletions:
    """For smolagents, which takes the last answer as a call too."""

    def received(self, request: Json) -> Received:
        messages = after_last(request["messages"], "role", "assistant")
        return joined([from_openai_parts(message["content"]) for message in messages])

    def reply(self, request: Json, call: Call | None, call_id: str) -> Json:
        call = call or Call("final_answer", {"answer": ANSWER})
        message = {"role": "assistant", **self.message(request, call, call_id)}
        reason = "tool_calls" if "tool_calls" in message else "stop"
        return {
            "id": f"completion_{call_id}",
            "object": "chat.completion",
            "created": 1,
            "model": request["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
        }

    def message(self, request: Json, call: Call, call_id: str) -> Json:
        if "tools" not in request:
            return {"content": f"<code>print({call.tool}(**{call.arguments!r}))</code>"}
        function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
        return {"tool_calls": [{"id": call_id, "type": "function", "function": function}]}


class Gemini:
    def received(self, request: Json) -> Received:
        parts = list(objects_in(after_last(request["contents"], "role", "model")))
        results = [part["functionResponse"] for part in parts if "functionResponse" in part]
        return Received(
            "\n".join(str(text) for result in results for text in result["response"].values()),
            [part["inlineData"]["data"] for part in parts if "inlineData" in part],
        )

    def reply(self, request: Json, call: Call | None, call_id: str) -> list[Json]:
        part: Json = {"text": ANSWER}
        if call:
            part = {"functionCall": {"name": call.tool, "args": call.arguments}}
        content = {"role": "model", "parts": [part]}
        return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


APIS: dict[str, Api] = {
    "/responses": Responses(),
    "/chat/completions": ChatCompletions(),
    ":streamGenerateContent": Gemini(),
}


def offered(request: Json, name: str) -> Json | None:
    """The definition of a tool, to whose name the host may have added a prefix."""
    for tool in objects_in(request):
        has_schema = "parameters" in tool or "parametersJsonSchema" in tool
        if has_schema and re.fullmatch(f"(.*cellkeep_+)?{name}", str(tool.get("name"))):
            return tool
    # A CodeAgent of smolagents lists its tools in the prompt, as Python functions.
    if "tools" not in request and f"def {name}(" in json.dumps(request):
        return {"name": name}
    return None


def empty_arguments(schema: Json) -> Json:
    """What a strict schema makes a model send for the arguments that it has no use for."""
    return {
        name: argument["enum"][0] if "enum" in argument else EMPTY_VALUES[argument["type"]]
        for name, argument in schema["properties"].items()
    }


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self, port: int, script: list[Call]) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.script = script
        self.requests: list[Json] = []
        self.sent: list[Call] = []
        self.received: list[Received] = []

    def answer(self, api: Api, request: Json) -> Json | list[Json]:
        self.requests.append(request)
        if len(self.received) < len(self.sent):
            self.received.append(api.received(request))
        call = None
        if len(self.sent) < len(self.script):
            call = self.as_offered(self.script[len(self.sent)], request)
            self.sent.append(call)
        return api.reply(request, call, f"call_{len(self.requests)}")

    def as_offered(self, call: Call, request: Json) -> Call:
        """Fits a call to the host's definition of the tool. A model can call no other."""
        if call.tool == TOOL_SEARCH:
            return call
        tool = offered(request, call.tool)
        if tool is None:
            raise LookupError(f"The model was not offered {call.tool}.")
        arguments = empty_arguments(tool["parameters"]) if tool.get("strict") else {}
        for name, value in call.arguments.items():
            arguments[name] = self.last_run() if value == LAST_RUN else value
        return Call(tool["name"], arguments)

    def last_run(self) -> str:
        text = "\n".join(received.text for received in self.received)
        ids: list[str] = re.findall(r"""run_id['"]: ?['"]([\w-]+)""", text)
        if not ids:
            raise LookupError("The model was given no run_id.")
        return ids[-1]


class Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        api = next((api for ending, api in APIS.items() if path.endswith(ending)), None)
        if api is None:
            self.send_error(404)
            return
        try:
            reply = self.server.answer(api, request)
        except LookupError as error:
            # Clients give up at a 400, where they would try again after a dropped connection.
            self.send(400, "application/json", json.dumps({"error": {"message": repr(error)}}))
            return
        if isinstance(reply, list):
            events = "".join(f"data: {json.dumps(event)}\n\n" for event in reply)
            self.send(200, "text/event-stream", events)
        else:
            self.send(200, "application/json", json.dumps(reply))

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Leaves the log to the client and to errors."""

    def send(self, status: int, content_type: str, body: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())
