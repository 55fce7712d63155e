"""A cell that tries the driver's parser on generated cells."""

import ast
import random
import warnings
from collections.abc import Callable

from cellkeep.cells import parse

STATEMENTS = [
    "a = (1\n%b)",
    "a = [b\n!= c]",
    "a = b \\\n%c",
    "a %= b",
    "a = '''\n!ls\n%time\nx = !y\nz?\n'''",
    "a = 'b\\\n!c'",
    'a = f"{b=!r} {c!s:{d}} {{(" # = !e',
    'a = f"""{\nb\n%c}\n!d"""',
    "f(a='!', b='(')  # what?",
    "a = {'é': lambda b='= %c': b}",
    "if a:\n\tb\n\n  # !c '\nelse:\n\tc",
    "@a\ndef b(c=1):\n    return (c\n  %c)",
    "time = ls = pip = 1;",
    "",
    "\f",
]
COMMANDS = ["!it's (", "%time a", "é = !b \\\n '''", "a = %pwd", "a.b?", '!!"']
PIECES = [*"'\"([{}])\\#=!%?$:;\n\r\t\f é\0", "'''", "f'", "a", "time", "\n  ", "if a:"]


def dump(statements: list[ast.stmt]) -> list[str]:
    return [ast.dump(statement, include_attributes=True) for statement in statements]


def outcome(parser: Callable[[str, str], ast.Module], source: str) -> object:
    try:
        return dump(parser(source, "<cell>").body)
    except SyntaxError as error:
        return type(error), error.args


def valid_python_is_unchanged_and_stays_so_beside_a_command(generator: random.Random) -> None:
    before, after = ("\n".join(generator.choices(STATEMENTS, k=3)) for _ in range(2))
    command, end = generator.choice(COMMANDS), generator.choice(["\n", "\r\n"])
    gap = "\n" * command.count("\n")
    plain = f"{before}\n{gap}\n{after}".replace("\n", end)
    expected = dump(ast.parse(plain).body)
    assert dump(parse(plain, "<cell>").body) == expected, plain
    mixed = f"{before}\n{command}\n{after}".replace("\n", end)
    statements = parse(mixed, "<cell>").body
    others = [each for each in statements if each.lineno != before.count("\n") + 2]
    assert (dump(others), len(statements)) == (expected, len(expected) + 1), mixed


def any_text_is_parsed_or_refused(generator: random.Random) -> None:
    source = "".join(generator.choices(PIECES, k=generator.randrange(12)))
    native = outcome(ast.parse, source)
    try:
        ours = outcome(parse, source)
    except Exception as error:  # noqa: BLE001 - the class is not public.
        ours = type(error).__name__
        assert ours == "UsageError", (source, error)
    if isinstance(native, list) or not {*"!%?"} & {*source}:
        assert ours == native, source


warnings.simplefilter("ignore")
seeded = random.Random(16)
for _ in range(150):
    valid_python_is_unchanged_and_stays_so_beside_a_command(seeded)
for _ in range(2000):
    any_text_is_parsed_or_refused(seeded)
