"""A tool under `ask`, for a person at `cellkeep run` or `cellkeep repl`."""

import os
import select
import signal
import subprocess
from contextlib import contextmanager

import pytest
from consent_hosts import COUNT, IMPORT, PATIENCE, REFUND, lending

pty = pytest.importorskip("pty")

PROMPT = "Type yes to allow this one call: "
TRY_REFUND = f"""{IMPORT}
try:
    tools.shop.refund(order=1)
except Exception:
    pass
print('refunds:', tools.shop.events()['calls'].count('refund'))
"""


class Terminal:
    def __init__(self, descriptor, process):
        self.descriptor, self.process, self.unread = descriptor, process, ""

    def type(self, text):
        os.write(self.descriptor, text.encode())

    def expect(self, text):
        """Gives what is shown before `text`."""
        while text not in self.unread:
            assert select.select([self.descriptor], [], [], PATIENCE)[0], self.unread
            self.unread += os.read(self.descriptor, 1 << 16).decode()
        before, self.unread = self.unread.split(text, 1)
        return before


@contextmanager
def terminal(folder, *words):
    command, variables = lending(folder, *words)
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(command, env=variables, start_new_session=True, **streams) as process:
        try:
            yield Terminal(ours, process)
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


@pytest.mark.parametrize(("typed", "sent"), [("yes\n", 1), (" YES \n", 1), ("\n", 0), ("\x04", 0)])
def test_only_yes_is_consent(tmp_path, typed, sent):
    with terminal(tmp_path, "run", "-c", TRY_REFUND) as person:
        assert "shop.refund" in person.expect(PROMPT)
        person.type(typed)
        person.expect(f"refunds: {sent}")


def test_what_was_typed_earlier_is_the_codes_input_and_no_answer(tmp_path):
    with terminal(tmp_path, "run", "-c", TRY_REFUND + "print('read', input())") as person:
        person.type("yes\n")
        person.expect(PROMPT)
        person.type("no\n")
        person.expect("refunds: 0")
        person.expect("read yes")


def test_code_cannot_print_over_the_question(tmp_path):
    code = f"""{IMPORT}import asyncio
print('\\x1b[8m', end='', flush=True)
async def main():
    call = asyncio.ensure_future(tools.shop.refund.call_async(order=1))
    while not call.done():
        print('noise', flush=True)
        await asyncio.sleep(0.001)
    print('got', call.result())
asyncio.run(main())"""
    with terminal(tmp_path, "run", "-c", code) as person:
        assert "\x1b[0m" in person.expect("cellkeep: The code wants").split("\x1b[8m")[1]
        person.expect(PROMPT)
        select.select([person.descriptor], [], [], 0.3)
        person.type("yes\n")
        assert person.expect("yes") == ""
        person.expect("got {'order': 1}")


def test_an_interrupt_withdraws_the_question_and_the_prompt_goes_on(tmp_path):
    with terminal(tmp_path, "repl") as person:
        person.expect("py> ")
        person.type(REFUND.replace("\n", "; ") + "\n")
        person.expect(PROMPT)
        person.process.send_signal(signal.SIGINT)
        person.expect("the call was not sent")
        person.expect("py> ")
        person.type(COUNT.replace("\n", "; ").replace("print(", "print(70 + ") + "\n")
        person.expect("70\r\n")


def test_piped_input_is_never_an_answer(tmp_path):
    command, variables = lending(tmp_path, "run", "-c", REFUND)
    ran = subprocess.run(
        command, env=variables, input="yes\n", capture_output=True, text=True, check=False
    )
    assert ran.returncode == 1 and "asking needs a terminal" in ran.stderr
