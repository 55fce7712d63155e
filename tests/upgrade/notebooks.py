"""For each language, state that only a whole checkpoint can carry, and a cell that advances it."""

from collections.abc import Callable
from dataclasses import dataclass

# Each line is 7 bytes. The cells read them unbuffered, so that the offset is the host's to keep.
LINES = "".join(f"line {number}\n" for number in range(1, 10))


@dataclass(frozen=True)
class Notebook:
    start: str
    step: str
    # What `step` prints when it is run for the nth time.
    expected: Callable[[int], str]
    # Some of what `session_inspect` must list.
    variables: set[str]
    endless: str
    # A file's name, and code for it that prints `line 1`.
    script: tuple[str, str]
    # Prints the name of the package `{name}`, from a module that no earlier cell has loaded.
    use_package: str | None = None


PYTHON = Notebook(
    start="""
import itertools, os, shutil, sqlite3
import before, pandas as pd
squares = (n * n for n in itertools.count(1))
frame = pd.DataFrame({'city': ['Oslo', 'Lima'], 'visits': [0, 10]})
reader = open('lines.txt', 'rb', buffering=0)
writer = open('written.txt', 'wb', buffering=0)
unlinked = open(shutil.copy('lines.txt', 'unlinked.txt'), 'rb', buffering=0)
os.unlink('unlinked.txt')
db = sqlite3.connect('notes.db')
db.execute('create table notes(n)')
""",
    step="""
frame['visits'] += 1
writer.write(b'x')
db.execute('insert into notes values (1)')
(notes,) = db.execute('select count(*) from notes').fetchone()
lines = reader.read(7).decode().strip(), unlinked.read(7).decode().strip()
print(next(squares), frame.visits.sum(), *lines, os.path.getsize('written.txt'), end=' ')
print(notes, db.in_transaction, before.NAME)
""",
    expected=lambda n: f"{n * n} {10 + 2 * n} line {n} line {n} {n} {n} True before",
    variables={"squares", "frame", "db"},
    endless="while True: pass",
    script=("script.py", "print(open('lines.txt').readline())"),
    use_package="import {name}.extra; print({name}.extra.NAME)",
)

JAVASCRIPT = Notebook(
    start="""
import fs from 'node:fs';
const { NAME } = require('before');
const squares = (function* () { for (let n = 1; ; n++) yield n * n })();
class Tally { #count = 0; add() { return ++this.#count } }
const tallies = new Map([['steps', new Tally()]]);
const reader = fs.openSync('lines.txt'), writer = fs.openSync('written.txt', 'w');
fs.copyFileSync('lines.txt', 'unlinked.txt');
const unlinked = fs.openSync('unlinked.txt');
fs.unlinkSync('unlinked.txt');
function line(fd) {
  const bytes = Buffer.alloc(7);
  fs.readSync(fd, bytes);
  return `${bytes}`.trim();
}
""",
    step="""
fs.writeSync(writer, 'x');
const counts = [squares.next().value, tallies.get('steps').add()];
console.log(...counts, line(reader), line(unlinked), fs.statSync('written.txt').size, NAME);
""",
    expected=lambda n: f"{n * n} {n} line {n} line {n} {n} before",
    variables={"squares", "tallies", "Tally"},
    endless="for (;;);",
    script=(
        "script.js",
        "console.log(require('fs').readFileSync('lines.txt', 'utf8').slice(0, 6))",
    ),
    use_package="console.log(require('{name}/extra').NAME)",
)

SQLITE = Notebook(
    start="""
.import lines.txt lines
.separator ' '
attach 'notes.db' as disk;
create table disk.notes(n);
create table steps(n);
begin;
""",
    step="""
insert into steps values (1);
insert into notes values (2);
select count(*), (select sum(n) from notes), (select count(*) from lines) from steps;
""",
    expected=lambda n: f"{n} {2 * n} 8",
    variables={"lines", "steps"},
    endless="with recursive n(i) as (select 1 union all select i from n) select count(*) from n;",
    script=("script.sql", "select 'line ' || 1;"),
)

RUBY = Notebook(
    start="""
require 'json'
squares = Enumerator.new { |out| (1..).each { |n| out << n * n } }
visits = Hash.new(0)
reader, writer = File.open('lines.txt'), File.open('written.txt', 'w')
File.write('unlinked.txt', File.read('lines.txt'))
unlinked = File.open('unlinked.txt')
File.delete('unlinked.txt')
""",
    step="""
visits[:oslo] += 1
writer.syswrite('x')
lines = [reader, unlinked].map { |file| file.sysread(7).strip }
puts [squares.next, visits.to_json, *lines, File.size('written.txt')].join(' ')
""",
    expected=lambda n: f'{n * n} {{"oslo":{n}}} line {n} line {n} {n}',
    variables={"squares", "visits"},
    endless="loop {}",
    script=("script.rb", "puts File.open('lines.txt').gets"),
)

NOTEBOOKS = {"python3": PYTHON, "node": JAVASCRIPT, "sqlite": SQLITE, "ruby": RUBY}
