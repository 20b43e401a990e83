"""Sets a real run beside the simulated ones that are given its task times."""

from __future__ import annotations

import re
import statistics
from collections import Counter
from dataclasses import dataclass

import simulator
from recording import Recording
from result import Course, Result
from simulator import Json

SEEDS = 101


@dataclass(frozen=True)
class Comparison:
    real: Result
    simulated: list[Result]

    @property
    def usual(self) -> Course:
        return Counter(run.course for run in self.simulated).most_common(1)[0][0]

    def share(self, course: Course) -> float:
        """The share of seeds that take this course."""
        return sum(run.course == course for run in self.simulated) / len(self.simulated)

    @property
    def median_ms(self) -> float:
        return statistics.median(run.duration_ms for run in self.simulated)

    @property
    def duration_error(self) -> float:
        return self.median_ms / max(self.real.duration_ms, 1) - 1


def cached_input(stage: Json) -> str | None:
    """Scenarios have no caches, so a stage's description says which one it reads on Spark."""
    match = re.match(r"reads cached (\S+)", stage.get("description", ""))
    return match[1] if match else None


def has_cache(scenario: Json) -> bool:
    return any(map(cached_input, scenario["stages"]))


def with_task_times(scenario: Json, times_ms: dict[str, dict[int, int]]) -> Json:
    """Takes the machine's load out of a comparison. A partition without a time gets the mean."""

    def timed(stage: Json) -> Json:
        known = times_ms.get(stage["name"])
        if not known:
            return stage
        mean = sum(known.values()) // len(known)
        partitions = range(stage.get("partitions", 1))
        return {**stage, "duration": [f"{known.get(each, mean)}ms" for each in partitions]}

    return {**scenario, "stages": [timed(stage) for stage in scenario["stages"]]}


def compare(scenario: Json, recording: Recording) -> Comparison:
    # With a cache, the times would hold the recomputation that the simulator should predict.
    if not has_cache(scenario):
        scenario = with_task_times(scenario, recording.task_times_ms(scenario.get("faults", [])))
    return Comparison(recording.result(), simulator.sweep(scenario, SEEDS))
