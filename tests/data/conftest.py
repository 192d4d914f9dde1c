import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def kitti():
    if "KITTI_DIR" not in os.environ:
        pytest.skip("KITTI_DIR is not set")
    return Path(os.environ["KITTI_DIR"])


@pytest.fixture
def command():
    def run(*arguments):
        program = [sys.executable, "-c", "from testbed.cli import main; main()"]
        return subprocess.run([*program, *map(str, arguments)], capture_output=True, text=True, timeout=120)

    return run
