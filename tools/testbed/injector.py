"""Sends a pinned scenario's faults to a real cluster. Tasks bring on their own."""

from __future__ import annotations

import sched
import signal
import time
from collections import Counter
from typing import Callable

from listener import Listener, matches
from pinning import TASK_KINDS
from recording import THAW, Hit
from shape import hits_host, is_on
from simulator import Json
from standalone import Standalone
from units import seconds
from workload import job_position


class Injector:
    def __init__(
        self,
        scenario: Json,
        cluster: Standalone,
        listener: Listener,
        timers: sched.scheduler,
        cancel: Callable[[int], None],
    ) -> None:
        self.hits: list[Hit] = []
        self.unsent = {
            number: fault
            for number, fault in enumerate(scenario["faults"])
            if fault["kind"] not in TASK_KINDS
        }
        self._scenario = scenario
        self._cluster = cluster
        self._listener = listener
        self._timers = timers
        self._cancel = cancel
        self._matches: Counter[int] = Counter()
        self._freezes: Counter[str] = Counter()
        self._active_jobs: set[int] = set()
        for number, fault in self.unsent.items():
            if "at" in fault:
                timers.enter(seconds(fault["at"]), number, self._fire, (number,))

    def observe(self, event: Json) -> None:
        if event["event"] == "job_submitted":
            self._active_jobs.add(event["entry"])
        elif event["event"] == "job_ended":
            self._active_jobs.discard(event["entry"])
        for number, fault in list(self.unsent.items()):
            if "when" in fault and matches(fault["when"], event):
                self._matches[number] += 1
                if self._matches[number] == fault.get("nth", 1):
                    delay_s = seconds(fault.get("after", "0s"))
                    self._timers.enter(delay_s, number, self._fire, (number,))
            elif "when" not in fault and "at" not in fault:
                self._fire(number)  # As soon as there is something to hit.

    def _fire(self, number: int) -> None:
        fault = self.unsent[number]
        send = {"cancel_job": self._cancel_job, "lose_map_output": self._lose_map_output}
        targets = send.get(fault["kind"], self._signal)(fault)
        for target in targets:
            self._note(fault["kind"], target)
        if targets:
            del self.unsent[number]

    def _note(self, kind: str, target: str) -> None:
        self.hits.append(Hit(round(1000 * time.time()), kind, target))

    def _cancel_job(self, fault: Json) -> list[str]:
        entry = job_position(self._scenario, fault.get("job", 0))
        if entry not in self._active_jobs:
            return []
        self._cancel(entry)
        return [str(entry)]

    def _lose_map_output(self, fault: Json) -> list[str]:
        writer = self._listener.outputs.get((fault["stage"], fault["partition"]))
        deleted = writer and self._cluster.delete_map_output(writer["task"])
        return [str(writer["task"])] if writer and deleted else []

    def _signal(self, fault: Json) -> list[str]:
        victim = self._victim(fault)
        if victim not in self._listener.addresses:
            return []
        address = self._listener.addresses[victim]
        executors = [victim]
        if hits_host(fault):
            live = sorted(self._listener.live)
            executors = [each for each in live if self._listener.addresses[each] == address]
            if fault["kind"] in ("kill_host", "decommission"):
                self._end_host(fault, address)
                return executors or [victim]
        return [executor for executor in executors if self._hit_executor(fault, executor)]

    def _victim(self, fault: Json) -> str | None:
        named = fault.get("executor", fault.get("host"))
        if not isinstance(named, dict):
            return str(named)
        ((role, place),) = named.items()
        outputs = [task for _, task in sorted(self._listener.outputs.items())]
        for task in self._listener.running.values() if role == "running" else outputs:
            if matches(place, task) and task["executor"] in self._listener.live:
                return str(task["executor"])
        return None

    def _end_host(self, fault: Json, address: str) -> None:
        if fault["kind"] == "kill_host":
            # A stopped process keeps its connections open, and answers none.
            number = signal.SIGSTOP if fault.get("silent") else signal.SIGKILL
            self._cluster.signal_host(address, number)
            return
        if self._heeds_notice():
            self._cluster.signal_worker(address, signal.SIGPWR)
        notice_s = seconds(fault["notice"])
        self._timers.enter(notice_s, 0, self._cluster.signal_host, (address, signal.SIGKILL))

    def _hit_executor(self, fault: Json, executor: str) -> bool:
        if fault["kind"] == "kill_executor":
            return self._send(executor, signal.SIGKILL)
        if fault["kind"] == "decommission":
            self._timers.enter(seconds(fault["notice"]), 0, self._send, (executor, signal.SIGKILL))
            return self._send(executor, signal.SIGPWR if self._heeds_notice() else 0)
        self._freezes[executor] += 1
        if "for" in fault:
            self._timers.enter(seconds(fault["for"]), 0, self._thaw, (executor,))
        return self._send(executor, signal.SIGSTOP)

    def _heeds_notice(self) -> bool:
        """Without Spark's handler, SIGPWR would end the process at once."""
        return is_on(self._scenario, "spark.decommission.enabled")

    def _thaw(self, executor: str) -> None:
        self._freezes[executor] -= 1
        if not self._freezes[executor] and self._send(executor, signal.SIGCONT):
            self._note(THAW, executor)

    def _send(self, executor: str, number: int) -> bool:
        return self._cluster.signal_executor(self._listener.addresses[executor], executor, number)
