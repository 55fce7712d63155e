"""One conversation with each client, and what the model receives in it."""

import base64
import io
from typing import Any

import pytest
from clients import CLIENTS, converse
from isolated import Conversation
from PIL import Image
from scripted_model import ANSWER, LAST_RUN, Call, after_searches, cell

CHART = """
import matplotlib.pyplot as plt
plt.figure(figsize=(4, 3), facecolor="red")
plt.plot([n * n for n in range(10)]);
"""
# Three megabytes that do not compress.
NOISE = """
import numpy as np
for _ in range(2):
    plt.figure(figsize=(7, 7)).figimage(np.random.randint(0, 256, (700, 700, 3), "uint8"))
"""
SCRIPT = {
    "define": cell("x = 6"),
    "use": cell("x * 7"),
    # Longer than the shortest of the clients' default timeouts.
    "slow": cell("import time; time.sleep(6); 'awake'"),
    "raise": cell("def ratio(n):\n    return x / n\nratio(0)"),
    "chart": cell(CHART),
    "noise": cell(NOISE),
    "refuse": cell("x", session_id="first-unknown"),
    "refuse again": cell("x", session_id="second-unknown"),
    "nulls": cell("x + 1", session_id=None, timeout=None),
    "write": Call("session_write_file", {"path": "a.py", "content": "print('old text')"}),
    "edit": Call("session_edit_file", {"path": "a.py", "old_text": "old ", "new_text": ""}),
    "read": Call("session_read_file", {"path": "a.py"}),
    "write much": cell("open('b.txt', 'w').write('123456789 ' * 9000)"),
    "read much": Call("session_read_file", {"path": "b.txt"}),
    "run file": Call("session_run", {"entry_file": "a.py"}),
    "files": Call("session_files", {}),
    "variables": Call("session_inspect", {}),
    "history": Call("session_history", {}),
    "snapshot": Call("session_snapshot", {}),
    "sessions": Call("session_list", {}),
    "submit": cell("time.sleep(2); x * 100", tool="run_submit"),
    "wait": Call("run_inspect", {"run_id": LAST_RUN, "wait": 40}),
    "start": Call("session_start", {}),
}
# The adapter of smolagents keeps only the first block of a reply, which is the text.
WITHOUT_IMAGES = {"smolagents", "smolagents-code"}


@pytest.fixture(scope="module", params=CLIENTS)
def client(request: pytest.FixtureRequest) -> str:
    return str(request.param)


@pytest.fixture(scope="module")
def chat(client: str, tmp_path_factory: pytest.TempPathFactory) -> Conversation:
    script = after_searches(SCRIPT) if client == "codex" else SCRIPT
    return converse(CLIENTS[client], tmp_path_factory.mktemp(client), script)


def decode(image: str) -> Image.Image:
    return Image.open(io.BytesIO(base64.b64decode(image))).convert("RGB")


def test_a_variable_is_kept_between_two_calls(chat: Conversation) -> None:
    assert chat.received["use"].reply()["result"] == "42"


def test_a_slow_cell_is_waited_for(chat: Conversation) -> None:
    assert chat.received["slow"].reply()["result"] == "'awake'"


def test_a_traceback_arrives_whole(chat: Conversation) -> None:
    traceback = chat.received["raise"].reply()["stderr"]
    assert traceback.startswith("Traceback (most recent call last):\n")
    assert "line 2, in ratio\n    return x / n\n" in traceback
    assert traceback.endswith("ZeroDivisionError: division by zero\n")


def test_a_chart_is_told_of_and_shown(client: str, chat: Conversation) -> None:
    received = chat.received["chart"]
    [figure] = received.reply()["figures"]
    assert figure["width"] > figure["height"] > 200
    if client in WITHOUT_IMAGES:
        assert received.images == []
    else:
        [image] = map(decode, received.images)
        assert image.size == (figure["width"], figure["height"])
        assert image.getpixel((0, 0)) == (255, 0, 0)


def test_large_figures_arrive_within_a_megabyte(client: str, chat: Conversation) -> None:
    received = chat.received["noise"]
    sizes = [(figure["width"], figure["height"]) for figure in received.reply()["figures"]]
    assert len(sizes) == 2
    if client not in WITHOUT_IMAGES:
        assert [decode(image).size for image in received.images] == sizes
        assert sum(map(len, received.images)) < 1_000_000


def test_refusals_arrive_with_their_remedy(chat: Conversation) -> None:
    for step in ("refuse", "refuse again"):
        assert "There is no session" in chat.received[step].text
        assert "Call session_start" in chat.received[step].text


def test_null_means_left_out(chat: Conversation) -> None:
    assert chat.received["nulls"].reply()["result"] == "7"


def test_a_file_is_written_edited_read_and_run(chat: Conversation) -> None:
    assert chat.received["edit"].reply()["replaced"] == 1
    assert chat.received["read"].reply()["content"] == "print('text')"
    assert chat.received["run file"].reply()["stdout"] == "text\n"


def test_the_client_cuts_nothing_out_of_a_long_read(client: str, chat: Conversation) -> None:
    if client == "smolagents-code":
        pytest.skip("A CodeAgent's code gets the reply, and the model only what that prints.")
    text = "123456789 " * 9000
    read = chat.received["read much"].reply()
    assert read["content"] == text[: read["next_offset"]]


def test_tools_work_with_no_arguments(chat: Conversation) -> None:
    def reply(step: str, field: str) -> Any:
        return chat.received[step].reply()[field]

    session_id = reply("define", "session_id")
    assert "a.py" in [file["path"] for file in reply("files", "files")]
    assert "ratio" in [variable["name"] for variable in reply("variables", "variables")]
    assert reply("snapshot", "session_id") == session_id
    assert [session["session_id"] for session in reply("sessions", "sessions")] == [session_id]
    assert reply("start", "session_id") != session_id


def test_a_background_run_can_be_waited_for(chat: Conversation) -> None:
    reply = chat.received["wait"].reply()
    assert (reply["state"], reply["result"]) == ("finished", "600")


def test_the_user_gets_the_answer(chat: Conversation) -> None:
    assert ANSWER in chat.output


def test_only_strict_schemas_make_the_model_send_empty_arguments(
    client: str, chat: Conversation
) -> None:
    arguments = chat.sent["use"].arguments
    expected = ("", 0) if client == "openai-agents-strict" else (None, None)
    assert (arguments.get("session_id"), arguments.get("timeout")) == expected
