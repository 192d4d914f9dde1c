import os
import threading

import pytest

from testbed import RunError
from testbed.kubernetes.depot import DepotServer
from testbed.kubernetes.transfer import CHUNK_BYTES, DepotLost, Folder, Shelf, direct, mirror


@pytest.fixture
def shelf(tmp_path):
    (tmp_path / "token").write_text("right")
    with DepotServer("127.0.0.1", 0, tmp_path / "depot", tmp_path / "token") as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield lambda token="right": Shelf(direct(f"127.0.0.1:{server.socket.getsockname()[1]}", token), "results")
        server.shutdown()


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_folder_comes_back_as_it_went(shelf, tmp_path):
    files = {"empty": b"", "é ?#%41/a b": b"x", "whole": os.urandom(CHUNK_BYTES), "more": os.urandom(CHUNK_BYTES + 1)}
    for name, content in files.items():
        (tmp_path / "here" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "here" / name).write_bytes(content)
    mirror(Folder(tmp_path / "here"), shelf())
    mirror(shelf(), Folder(tmp_path / "back"))
    assert len(contents(tmp_path / "back")) == 4
    assert contents(tmp_path / "back") == contents(tmp_path / "here")


def test_only_what_is_new_travels_and_run_json_goes_last(shelf, tmp_path):
    sent = []

    class Counting(Folder):
        def read(self, name, offset):
            sent.append((name, super().read(name, offset)))
            return sent[-1][1]

    here = tmp_path / "here"
    here.mkdir()
    for name, text in {"run.json": "old", "tasks.jsonl": "1\n", "scenario.yaml": "same"}.items():
        (here / name).write_text(text)
        os.utime(here / name, (1, 1))
    mirror(Folder(here), shelf())
    (here / "run.json").write_text("new")
    (here / "tasks.jsonl").write_text("1\n2\n")
    mirror(Counting(here), shelf())
    assert sent == [("tasks.jsonl", b"2\n"), ("run.json", b"new")]
    assert contents(tmp_path / "depot/results") == contents(here)


def test_a_caller_without_the_token_gets_nothing_even_while_there_is_no_token(shelf, tmp_path):
    shelf().write("kept", 0, b"x", 0)
    with pytest.raises(DepotLost, match="another run"):
        shelf("wrong").read("kept", 0)
    (tmp_path / "token").unlink()
    with pytest.raises(DepotLost, match="another run"):
        shelf("").listing()


def test_a_name_cannot_leave_the_folder(shelf, tmp_path):
    with pytest.raises(RunError, match="lies outside"):
        shelf().read("../../token", 0)
    with pytest.raises(RunError, match="lies outside"):
        Folder(tmp_path / "back").write(str(tmp_path / "token"), 0, b"x", 0)
    assert (tmp_path / "token").read_text() == "right"


def test_drafts_stay_behind(tmp_path):
    (tmp_path / ".run.json.7").write_text("a draft, about to be renamed")
    (tmp_path / "run.json").write_text("{}")
    assert list(Folder(tmp_path).listing()) == ["run.json"]
