import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

SMALL = """
extends: dsso
duration_s: 3
servers: {count: 2, total_vcpu: 2}
terminals: {count: 2}
jobs: {size_mbit: [4, 8], rate_per_s: 2}
"""


class Command:
    """`testbed run` on a small scenario, in a process of its own."""

    def __init__(self, folder, *flags, before=""):
        self.out, self.log, self.seen = folder / "out", folder / "log", set()
        code = f"{before}\nimport signal; signal.signal({signal.SIGINT:d}, signal.default_int_handler)\n"
        code += "from testbed.cli import main; main()"
        flags = ["--scenario", "small.yaml", "--policy", "myopic+uniform", "--dilation", "1", "--out", "out", *flags]
        with self.log.open("w") as log:
            command = [sys.executable, "-c", code, "run", *flags]
            self.process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=log)

    def until(self, condition):
        deadline = time.monotonic() + 90
        while not (found := condition()):
            assert time.monotonic() < deadline, self.log.read_text()
            assert self.process.poll() is None, self.log.read_text()
            time.sleep(0.01)
        return found

    def lines(self, table):
        path = self.out / f"{table}.jsonl"
        return path.read_bytes().count(b"\n") if path.exists() else 0

    def worker(self, name):
        def find():
            with suppress(psutil.NoSuchProcess):
                self.seen.update(family := self.process.children(recursive=True))
                return next((one for one in family if one.name() == f"edge:{name}"), None)

        return self.until(find)

    def end(self):
        """The exit code, once nothing is left running and no traceback was printed."""
        code, deadline = self.process.wait(120), time.monotonic() + 20
        for process in self.seen:
            with suppress(psutil.NoSuchProcess):
                while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    assert time.monotonic() < deadline, process
                    time.sleep(0.05)
        assert "Traceback" not in self.log.read_text()
        return code


@pytest.fixture
def small(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "small.yaml").write_text(SMALL)
    return tmp_path / "small.yaml"


@pytest.fixture
def command(small):
    started = []

    def start(*flags, **options):
        started.append(Command(small.parent, *flags, **options))
        return started[-1]

    yield start
    for one in started:
        with suppress(psutil.NoSuchProcess):
            one.process.kill()
        one.process.wait()
