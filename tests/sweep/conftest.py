import pytest

MINE = """
from testbed import Placement

class Mine(Placement):
    def place(self, task):
        return task.options[-1]
"""
SWEEP = """
scenario: road.yaml
policies: [local, myopic, mine.py:Mine]
parameters:
  load: [1, 2]
seeds: 2
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A user's folder with a sweep, a scenario and a policy. The current folder is elsewhere."""
    folder = tmp_path / "c++ thèse@2"
    folder.mkdir()
    (folder / "mine.py").write_text(MINE)
    (folder / "road.yaml").write_text("extends: dsso\nduration_s: 4\n")
    (folder / "study.yaml").write_text(SWEEP)
    monkeypatch.chdir(tmp_path)
    return folder
