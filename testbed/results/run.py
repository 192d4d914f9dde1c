"""Reading a run folder, finished or not."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

from testbed.errors import InputError
from testbed.results.folder import VERSION, RunInfo
from testbed.results.records import FaultRecord, JobRecord, TaskRecord
from testbed.results.summary import Summary, Tally
from testbed.results.versions import BAD_JSON, read_versioned
from testbed.scenario import Scenario, load_scenario

if TYPE_CHECKING:
    import pandas as pd

S = TypeVar("S", bound=Struct)
INCOMPLETE = "the run did not finish, so the jobs still open, which are the slow ones, are missing"


class Run:
    """A run's results. `summary`, `jobs`, `tasks` and `faults` are pandas tables."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()
        self.info = read_versioned(self.path / "run.json", RunInfo, VERSION, "a run folder")

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    @cached_property
    def scenario(self) -> Scenario:
        return load_scenario(self.path / "scenario.yaml")

    @cached_property
    def summaries(self) -> list[Summary]:
        """For a policy whose run was killed, the figures are added up from the records that were written."""
        info = self.info
        summaries = list(info.summaries)
        missing = set(info.policies) - {summary.policy for summary in summaries}
        tallies: dict[str, Tally] = defaultdict(Tally)
        jobs = (job for job in self.records("jobs", JobRecord) if job.policy in missing)
        while missing and (batch := list(islice(jobs, 10_000))):
            for policy in dict.fromkeys(job.policy for job in batch):
                tallies[policy].add([job for job in batch if job.policy == policy])
        facts = {"scenario": info.scenario, "backend": info.backend, "seed": info.seed, "dilation": info.dilation}
        return summaries + [
            tally.summary(
                min(tally.last_s, info.duration_s),
                **facts,
                policy=policy,
                complete=False,
                trusted=False,
                distrust=[INCOMPLETE],
            )
            for policy, tally in tallies.items()
        ]

    def records(self, table: str, kind: type[S]) -> Iterator[S]:
        """A table's records one by one, without the half line that a kill can leave at the end."""
        decode, path = msgspec.json.Decoder(kind).decode, self.path / f"{table}.jsonl"
        try:
            with path.open("rb") as file:
                for number, line in enumerate(file, 1):
                    try:
                        yield decode(line)
                    except BAD_JSON as error:
                        if line.endswith(b"\n") or self.info.complete:
                            raise InputError(f"{path}: line {number}: {error}") from None
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None

    @cached_property
    def summary(self) -> pd.DataFrame:
        return table_of(iter(self.summaries), Summary)

    @cached_property
    def jobs(self) -> pd.DataFrame:
        return table_of(self.records("jobs", JobRecord), JobRecord)

    @cached_property
    def tasks(self) -> pd.DataFrame:
        return table_of(self.records("tasks", TaskRecord), TaskRecord)

    @cached_property
    def faults(self) -> pd.DataFrame:
        return table_of(self.records("faults", FaultRecord), FaultRecord)


def table_of(records: Iterator[Struct], kind: type[Struct]) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(list(map(astuple, records)), columns=list(kind.__struct_fields__))
