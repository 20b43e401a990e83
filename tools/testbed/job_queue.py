"""Submits each of a scenario's jobs when its turn comes."""

from __future__ import annotations

import sched
from typing import Callable

from simulator import Json
from units import seconds


class JobQueue:
    def __init__(
        self, jobs: list[Json], timers: sched.scheduler, submit: Callable[[int, Json], None]
    ) -> None:
        self._jobs = jobs
        self._timers = timers
        self._submit = submit
        self._start = timers.timefunc()
        self._waiting = set(range(len(jobs)))
        self._submitted: set[int] = set()
        self._succeeded: dict[int, bool] = {}  # Of those that have ended, or never run.
        self._release()

    @property
    def done(self) -> bool:
        return len(self._succeeded) == len(self._jobs)

    def observe(self, event: Json) -> None:
        if event["event"] == "job_submitted":
            self._submitted.add(event["entry"])
        elif event["event"] == "job_ended":
            self._succeeded.setdefault(event["entry"], event["outcome"] == "succeeded")
        else:
            return
        self._release()

    def _release(self) -> None:
        while ready := sorted(filter(self._has_its_turn, self._waiting)):
            self._waiting -= set(ready)
            for entry in ready:
                job = self._jobs[entry]
                doomed = not all(self._succeeded[each] for each in job["after"])
                doomed |= not self._submitted.issuperset(job["with"])
                if doomed and not job.get("even_after_failure"):
                    self._succeeded[entry] = False
                    continue
                turn = max(self._timers.timefunc(), self._start + seconds(job.get("at", "0s")))
                due = turn + seconds(job.get("delay", "0s"))
                self._timers.enterabs(due, entry, self._submit, (entry, job))

    def _has_its_turn(self, entry: int) -> bool:
        job = self._jobs[entry]
        begun = self._submitted | self._succeeded.keys()
        return self._succeeded.keys() >= set(job["after"]) and begun >= set(job["with"])
