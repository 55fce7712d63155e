"""Asks a binary what it offers, and tells what a later one has taken away."""

import json
import re
from dataclasses import dataclass, field

from client import Cellkeep, Json

# A value of each kind that a setting may take, as TOML.
SAMPLE_VALUES = ["true", "5", '"text"', "[]", "{}"]
# The words of JSON Schema by which an argument can refuse a value of its type.
RESTRICTIONS = ["minimum", "maximum", "minLength", "maxLength", "pattern", "minItems", "maxItems"]


@dataclass
class Surface:
    """Statements about a binary. A later one may offer more, and may demand less."""

    offers: set[str] = field(default_factory=set)
    # What is demanded of a caller, by the offer that it belongs to.
    demands: set[tuple[str, str]] = field(default_factory=set)

    def lost_in(self, later: "Surface") -> list[str]:
        """What would break a caller of this binary."""
        gone = [f"gone: {offer}" for offer in self.offers - later.offers]
        added = later.demands - self.demands
        return sorted(gone + [f"new: {of} {demand}" for of, demand in added if of in self.offers])

    def add_tools(self, tools: list[Json]) -> None:
        """Note the result of `tools/list`."""
        for tool in tools:
            self._add_schema(f"{tool['name']} arguments", tool["inputSchema"], is_input=True)
            self._add_schema(f"{tool['name']} reply", tool["outputSchema"], is_input=False)

    def _add_schema(self, place: str, schema: Json, is_input: bool) -> None:
        self.offers |= {place, f"{place}: {schema.get('type', 'any')}"}
        self.offers |= {f"{place} = {value}" for value in schema.get("enum", [])}
        if is_input:
            demands = [f"requires {name}" for name in schema.get("required", [])]
            demands += [f"has {word} {schema[word]}" for word in RESTRICTIONS if word in schema]
            demands += ["takes only listed values"] if "enum" in schema else []
            self.demands |= {(place, demand) for demand in demands}
        for name, inner in schema.get("properties", {}).items():
            self._add_schema(f"{place}.{name}", inner, is_input)
        if "items" in schema:
            self._add_schema(f"{place}[]", schema["items"], is_input)

    def add_fields(self, place: str, value: object) -> None:
        """Note the fields of a real reply, at every depth, with their types."""
        self.offers.add(place)
        if isinstance(value, dict):
            for name, inner in value.items():
                self.add_fields(f"{place}.{name}", inner)
        elif isinstance(value, list):
            for item in value:
                self.add_fields(f"{place}[]", item)
        elif value is not None:
            kind = {bool: "boolean", str: "string"}.get(type(value), "number")
            self.offers.add(f"{place}: {kind}")

    def add_help(self, command: str, text: str) -> list[str]:
        """Note what `--help` says of a command, and give its subcommands."""
        self.offers |= {command, *re.findall(r"\bCELLKEEP_[A-Z_]+", text)}
        sections = dict(re.findall(r"^(\w+):(.*(?:\n(?: .*)?$)*)", text, re.MULTILINE))
        # What is not in brackets must be given. The names of values may change.
        required = re.sub(r"\[[^\]]*\]", "", sections["Usage"].strip().splitlines()[0])
        self.demands |= {(command, f"requires {flag}") for flag in re.findall(r"--\S+", required)}
        self.demands |= {(command, f"requires value {n + 1}") for n in range(required.count("<"))}
        positions = re.findall(r"\n  [<\[]\S+[>\]](\.\.\.)?", sections.get("Arguments", ""))
        for number, repeats in enumerate(positions, 1):
            self.offers |= {f"{command} argument {number}{end}" for end in ("", repeats)}
        for option in re.split(r"\n(?= {2}-\w| {6}--)", sections["Options"])[1:]:
            spelling = re.split(r"\s{2,}", option.strip())[0]
            value = " VALUE" if "<" in spelling else ""
            for flag in re.findall(r"(?<![\w-])--?\w[\w-]*", spelling):
                self.offers.add(f"{command} {flag}{value}")
                self.offers |= {f"{command} {flag}={choice}" for choice in possible_values(option)}
        names = re.findall(r"^  (\w[\w-]*)", sections.get("Commands", ""), re.MULTILINE)
        return [name for name in names if name != "help"]


def possible_values(option: str) -> list[str]:
    """The values that an option's help lists, on one line or on several."""
    inline = re.search(r"\[possible values: ([^\]]*)\]", option)
    return inline[1].split(", ") if inline else re.findall(r"^ +- ([\w-]+)", option, re.MULTILINE)


def add_commands(surface: Surface, cellkeep: Cellkeep, *words: str) -> None:
    """Note a command, and every command below it."""
    text = cellkeep.output(*words, "--help")
    for name in surface.add_help(" ".join(["cellkeep", *words]), text):
        add_commands(surface, cellkeep, *words, name)


def add_settings(surface: Surface, cellkeep: Cellkeep, table: str = "") -> None:
    """Note each key of the configuration file. The complaint about an unknown key lists them."""

    def keys_named_after(lines: str) -> list[str]:
        """Gives none if the complaint is about `lines`."""
        file = cellkeep.state.with_name("settings.toml")
        # The last key stops a server whose table, such as `env`, takes any key.
        file.write_text(f"{lines}\n{table}zzz = 1\nzzzz = 1\n")
        complaint = cellkeep.complaint("serve", "--config", str(file))
        return re.findall(r"`(\w+)`", complaint.partition("unknown field `zzz`")[2])

    for key in keys_named_after(""):
        kinds = [value for value in SAMPLE_VALUES if keys_named_after(f"{table}{key} = {value}")]
        surface.offers |= {f"setting {table}{key}"}
        surface.offers |= {f"setting {table}{key} = {value}" for value in kinds}
        if "{}" in kinds:
            add_settings(surface, cellkeep, f"{table}{key}.")
        if table == "limits.":
            # The flag is read before the file, and complains first if it does not know the limit.
            complaint = cellkeep.complaint("serve", f"--limit={key}=5", "--http=no address")
            surface.offers |= {f"--limit {key}"} if "bearer token" in complaint else set()


def add_json_output(surface: Surface, cellkeep: Cellkeep) -> None:
    """Note the fields that the commands print. The state folder must hold a session."""
    listed = json.loads(cellkeep.output("sessions", "list", "--json"))
    session = listed["sessions"][0]["id"]
    surface.add_fields("sessions list --json", listed)
    for name, *arguments in [
        ["path", session],
        ["prune", "--older-than=0s", "--dry-run"],
        ["remove", session],
    ]:
        printed = cellkeep.output("sessions", name, "--json", *arguments)
        surface.add_fields(f"sessions {name} --json", json.loads(printed))
    # Its status depends on the machine.
    surface.add_fields(
        "doctor --json", json.loads(cellkeep.start("doctor", "--json").communicate()[0])
    )
