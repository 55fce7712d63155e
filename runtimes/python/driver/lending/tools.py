"""`cellkeep.tools`. Its objects hold only names, so they stay good when a server restarts.

A server is asked, and so started, only for a call, a search, `help`, `dir` or a loop over it.
"""

import json
import keyword
import re
from collections.abc import Iterator
from typing import Any

from .. import current
from ..compat.refusals import lent
from ..services import Answer, ServiceError
from . import arguments, calls

_MOST_LISTED = 40
_LONGEST_LINE = 200
_USAGE = """\
tools.search("words")                   Find tools, best first
help(tools.SERVER.TOOL)                 Describe one
tools.SERVER.TOOL(name=value)           Call it, and get its structured content, text or blocks
await tools.SERVER.TOOL.call_async(...) The same, so that asyncio.gather overlaps calls
tools["a-server"]["a-tool"]({...})      For names that are not identifiers

A call that fails or is refused raises ToolError."""
_NONE_LENT = "The operator has lent no tools."

_parse = json.JSONDecoder().decode


class ToolError(Exception):
    """A tool failed, or could not be called. `code` names the cause, such as ERR_TOOL_FAILED."""

    __module__ = "cellkeep"

    def __init__(self, message: str = "", code: str = "ERR_TOOL_FAILED") -> None:
        super().__init__(message)
        self.code = code


class Tool:
    def __init__(self, server: str, name: str) -> None:
        self._names = {"server": server, "tool": name}
        self._path = "tools" + _step(server, Tools) + _step(name, Server)

    def __call__(self, /, *as_dict: Any, **named: Any) -> Any:
        body = arguments.to_json(self._path, as_dict, named)
        return _result(_ask("tool_call", self._names, body))

    async def call_async(self, /, *as_dict: Any, **named: Any) -> Any:
        """Call the tool, and let other tasks run until it answers."""
        body = arguments.to_json(self._path, as_dict, named)
        try:
            return _result(await calls.submit("tool_call", self._names, body))
        except ServiceError as error:
            raise ToolError(str(error), error.code) from None

    def describe(self) -> Any:
        """The tool's description, `input_schema` and `output_schema`, in a dict."""
        return _json(_ask("tool_describe", self._names))

    @property
    def __doc__(self) -> str:  # type: ignore[override]
        try:
            return str(self.describe()["help"])
        except ToolError as error:
            return str(error)

    def __repr__(self) -> str:
        return f"<tool {self._path}>"


class Server:
    # It has no public attribute, since a tool may have any name.

    def __init__(self, name: str) -> None:
        self.__name = name
        self.__path = "tools" + _step(name, Tools)

    def __getattr__(self, name: str) -> Tool:
        return self[_public(name)]

    def __getitem__(self, name: str) -> Tool:
        return Tool(self.__name, _text(name))

    def __call__(self, /, *_: object, **__: object) -> None:
        raise TypeError(f"{self.__path} is a server. help({self.__path}) lists its tools.")

    def __iter__(self) -> Iterator[str]:
        return (tool["name"] for tool in self.__list())

    def __dir__(self) -> list[str]:
        return list(self)

    def __list(self) -> Any:
        return _json(_ask("tools_list", {"server": self.__name}))

    @property
    def __doc__(self) -> str:  # type: ignore[override]
        try:
            listed = self.__list()
        except ToolError as error:
            return str(error)
        lines = [_line(tool) for tool in listed[:_MOST_LISTED]]
        if more := len(listed) - len(lines):
            lines.append(f'{more} more are not shown. tools.search("words") finds them.')
        return "\n".join(lines) or "It has no tool that the operator allows."

    def __repr__(self) -> str:
        return f"<server {self.__path}>"


class Match(dict[str, Any]):
    """A tool's `server`, `name`, `signature` and `description`, as keys and as attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"a match has {', '.join(self)}, and no {name}")
        return self[name]


class Matches(list[Match]):
    """The tools found. `more` counts those left out, and `unavailable` has servers' errors."""

    def __init__(self, found: dict[str, Any]) -> None:
        keys = ("server", "name", "signature", "description")
        super().__init__(Match({key: tool[key] for key in keys}) for tool in found["tools"])
        self.more: int = found["more"]
        self.unavailable = {each["server"]: each["error"] for each in found["unavailable"]}
        self._if_empty = f"No tool matches. {_servers()}"

    def __repr__(self) -> str:
        lines = [_line(match) for match in self] or [self._if_empty]
        if self.more:
            lines.append(f"{self.more} more match. Use other words, or a higher limit=.")
        lines += [f"{server} was not searched: {why}" for server, why in self.unavailable.items()]
        return "\n".join(lines)


class Tools:
    ToolError = ToolError

    def search(self, query: str = "", limit: int = 10) -> Matches:
        """Find tools by the words of their names and descriptions. No words match every tool."""
        if not isinstance(query, str) or type(limit) is not int or limit < 0:
            raise TypeError("tools.search takes a text, and a limit that is a whole number")
        matches = Matches(_json(_ask("tools_search", {"query": query, "limit": limit})))
        # A loop over the matches would not show it.
        if matches.unavailable:
            current.notify(f"tools.search could not ask {', '.join(matches.unavailable)}.")
        return matches

    def __getattr__(self, name: str) -> Server:
        try:
            return self[_public(name)]
        except ToolError as error:
            raise _NoSuchServer(str(error), error.code) from None

    def __getitem__(self, name: str) -> Server:
        if not any(_text(name) in (server, re.sub(r"\W", "_", server)) for server in self):
            # For the host's error, which names the nearest.
            _ask("tools_list", {"server": _text(name)})
        return Server(name)

    def __iter__(self) -> Iterator[str]:
        return iter(lent("servers"))

    def __dir__(self) -> list[str]:
        return ["ToolError", "search", *self]

    @property
    def __doc__(self) -> str:  # type: ignore[override]
        return _USAGE

    def __repr__(self) -> str:
        return f"<tools. {_servers()}>"


class _NoSuchServer(ToolError, AttributeError):
    """`hasattr` needs an `AttributeError`."""

    __module__ = "cellkeep"
    __qualname__ = "ToolError"


tools = Tools()


def _ask(service: str, header: object, *body: bytes) -> Answer:
    try:
        return calls.call(service, header, *body)
    except ServiceError as error:
        raise ToolError(str(error), error.code) from None


def _json(answer: Answer) -> Any:
    return _parse(str(answer.body, "utf-8"))


def _result(answer: Answer) -> Any:
    return str(answer.body, "utf-8") if answer.header["kind"] == "text" else _json(answer)


def _public(name: str) -> str:
    """Libraries probe objects for private names, such as `_repr_html_`."""
    if name.startswith("_"):
        raise AttributeError(f"{name}. Write a name that begins with _ as [{name!r}].", name=None)
    return name


def _text(name: object) -> str:
    if not isinstance(name, str):
        raise TypeError(f"the name of a server or a tool is text, not {type(name).__name__}")
    return name


def _step(name: str, owner: type) -> str:
    """How code gets a name from its owner."""
    is_plain = name.isidentifier() and not name.startswith("_") and name not in vars(owner)
    return f".{name}" if is_plain and not keyword.iskeyword(name) else f"[{name!r}]"


def _servers() -> str:
    names = ", ".join(tools)
    return f"The servers are: {names}." if names else _NONE_LENT


def _line(tool: dict[str, Any]) -> str:
    about = " ".join((tool["description"] or "").split())
    return f"{_cut(tool['signature'])}  # {_cut(about)}" if about else _cut(tool["signature"])


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_LINE else text[: _LONGEST_LINE - 3] + "..."
