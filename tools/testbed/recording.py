"""Reads a recorded run: Spark's event log, N.zstd, and the faults that were sent, N.faults."""

from __future__ import annotations

import json
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from errors import TestbedError
from result import Course, Result
from simulator import Json

THAW = "thaw_executor"
NOT_TASK_FAILURES = ("Success", "TaskKilled", "Resubmitted")
# Spark's words for an idle executor that dynamic allocation kills, or decommissions.
RELEASES = ("killed by driver", "spark scale down")


class Hit(NamedTuple):
    """A line of N.faults."""

    time_ms: int
    kind: str
    target: str  # An executor; Spark's id of a task; or a job's position in the scenario.

    def __str__(self) -> str:
        return f"{self.time_ms} {self.kind} {self.target}"


@dataclass(frozen=True)
class Recording:
    events: dict[str, list[Json]]  # By kind, without the prefix "SparkListener".
    hits: list[Hit]

    @staticmethod
    def read(log: Path) -> Recording:
        unpacked = subprocess.run(["zstd", "-dc", "--", log], capture_output=True, check=False)
        if unpacked.returncode != 0:
            raise TestbedError(f"{log}: {unpacked.stderr.decode().strip()}")
        try:
            events = [json.loads(line) for line in unpacked.stdout.splitlines()]
            recording = Recording.of(events, _read_hits(log.with_suffix(".faults")))
        except (ValueError, KeyError, TypeError):
            raise TestbedError(f"{log}: not an event log of Spark") from None
        if not recording.events["JobStart"]:
            raise TestbedError(f"{log}: no job starts in it")
        return recording

    @staticmethod
    def of(events: list[Json], hits: list[Hit]) -> Recording:
        by_kind = defaultdict(list)
        for event in events:
            by_kind[event["Event"].removeprefix("SparkListener")].append(event)
        return Recording(by_kind, hits)

    def result(self) -> Result:
        starts, ends = self.events["JobStart"], self.events["JobEnd"]
        succeeded = [end for end in ends if end["Job Result"]["Result"] == "JobSucceeded"]
        outcome = "succeeded" if len(succeeded) == len(starts) else "failed"
        end_ms = max(end["Completion Time"] for end in ends)
        reasons = [end["Task End Reason"]["Reason"] for end in self.events["TaskEnd"]]
        return Result(
            Course(outcome, len(self.events["StageSubmitted"]), self._executors_lost()),
            duration_ms=end_ms - starts[0]["Submission Time"],
            tasks_launched=len(self.events["TaskStart"]),
            tasks_failed=sum(reason not in NOT_TASK_FAILURES for reason in reasons),
            fetch_failures=reasons.count("FetchFailed"),
        )

    def _executors_lost(self) -> int:
        # Spark may log one removal twice.
        reasons = {
            removal["Executor ID"]: removal["Removed Reason"]
            for removal in reversed(self.events["ExecutorRemoved"])
        }
        return sum(not any(words in reason for words in RELEASES) for reason in reasons.values())

    def task_times_ms(self) -> dict[str, dict[int, int]]:
        """By stage and partition, how long the first success held its slot."""
        stages = [submission["Stage Info"] for submission in self.events["StageSubmitted"]]
        names = {stage["Stage ID"]: stage["RDD Info"][0]["Name"] for stage in stages}
        times: dict[str, dict[int, int]] = defaultdict(dict)
        for end in self.events["TaskEnd"]:
            if end["Task End Reason"]["Reason"] == "Success":
                task = end["Task Info"]
                held_ms = task["Finish Time"] - task["Launch Time"]
                times[names[end["Stage ID"]]].setdefault(task["Partition ID"], held_ms)
        return times


def _read_hits(path: Path) -> list[Hit]:
    hits = []
    for number, line in enumerate(path.read_text().splitlines() if path.exists() else [], 1):
        try:
            time_ms, kind, target = line.split()
            hits.append(Hit(int(time_ms), kind, target))
        except ValueError:
            raise TestbedError(f"{path}:{number}: expected a time, a kind and a target") from None
    return hits
