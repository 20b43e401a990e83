"""Faults follow the events of a recorded run, and go to a cluster that only takes notes."""

import json
import subprocess
import unittest
from signal import SIGCONT, SIGKILL, SIGPWR, SIGSTOP

from compare import RUNS
from injector import Injector
from listener import Listener
from support import ManualTimers

# Five executors of two cores run 10 maps, and then 48 reducers.
EVENTS = [
    json.loads(line)
    for line in subprocess.check_output(["zstd", "-dc", RUNS / "clean-10x48/1.zstd"]).splitlines()
]
ADDRESSES = {
    event["Executor ID"]: event["Executor Info"]["Host"]
    for event in EVENTS
    if event["Event"] == "SparkListenerExecutorAdded"
}
TASKS = [event["Task Info"] for event in EVENTS if event["Event"] == "SparkListenerTaskStart"]
MAPS, REDUCERS = ({t["Partition ID"]: t for t in tasks} for tasks in (TASKS[:10], TASKS[10:]))
REDUCE_SUBMITTED = {"event": "stage_submitted", "stage": "reduce"}


class InjectorTest(unittest.TestCase):
    def signal_executor(self, address, executor, number):
        self.assertEqual(address, ADDRESSES[executor])
        return self.note("executor", executor, number)

    def signal_worker(self, address, number):
        self.note("worker", address, number)

    def signal_host(self, address, number):
        self.note("host", address, number)

    def delete_map_output(self, task):
        return self.note("delete", task)

    def note(self, *action):
        self.actions.append((self.timers.now, *action))
        return True

    def play(self, *faults, conf=None):
        """All events come at time 0. Returns what was done, and when."""
        self.actions, self.timers = [], ManualTimers()
        listener = Listener(first_executors=5, executors_per_host=1)
        scenario = {"faults": faults, "conf": conf or {}}
        self.injector = Injector(
            scenario, self, listener, self.timers, lambda job: self.note("cancel", job)
        )
        for event in filter(None, map(listener.translate, EVENTS)):
            self.injector.observe(event)
            self.timers.advance_to(0)
        self.timers.advance_to(100)
        return self.actions

    def test_a_freeze_ends_only_when_the_last_one_does(self):
        freeze = {"kind": "freeze_executor", "executor": "1", "when": REDUCE_SUBMITTED, "for": "5s"}
        self.assertEqual(
            self.play(freeze, {**freeze, "after": "2s"}),
            [
                (t, "executor", "1", number)
                for t, number in ((0, SIGSTOP), (2, SIGSTOP), (7, SIGCONT))
            ],
        )
        self.assertEqual(self.injector.hits[-1].kind, "thaw_executor")

    def test_a_notice_is_sent_only_where_spark_heeds_it(self):
        fault = {"kind": "decommission", "host": "host2", "at": "1s", "notice": "10s"}
        death = (11, "host", ADDRESSES["2"], SIGKILL)
        self.assertEqual(self.play(fault), [death])
        self.assertEqual(
            self.play(fault, conf={"spark.decommission.enabled": "true"}),
            [(1, "worker", ADDRESSES["2"], SIGPWR), death],
        )

    def test_roles_are_those_of_the_real_run(self):
        for role, stage, tasks in (("running", "reduce", REDUCERS), ("holding", "map", MAPS)):
            for partition in (3, 4, 5):
                fault = {
                    "kind": "kill_executor",
                    "executor": {role: {"stage": stage, "partition": partition}},
                    "when": {"event": "task_launched", "stage": "reduce", "partition": partition},
                }
                victim = tasks[partition]["Executor ID"]
                self.assertEqual(self.play(fault), [(0, "executor", victim, SIGKILL)])

    def test_a_fault_without_a_trigger_waits_for_something_to_hit(self):
        self.assertEqual(
            self.play({"kind": "lose_map_output", "stage": "map", "partition": 7}),
            [(0, "delete", MAPS[7]["Task ID"])],
        )

    def test_a_fault_without_a_moment_or_a_victim_stays_unsent(self):
        cancel = {"kind": "cancel_job", "when": {"event": "task_ended", "stage": "map"}}
        missed = [
            {**cancel, "nth": 11},
            {"kind": "cancel_job", "when": {"event": "job_ended"}},
            {"kind": "kill_executor", "executor": "5", "at": "1s"},
        ]
        self.assertEqual(self.play(*missed, {**cancel, "nth": 10}), [(0, "cancel", 0)])
        self.assertEqual(list(self.injector.unsent.values()), missed)
