"""Rewrites a scenario so that Spark and stagesim can both run it, and meet the same faults.

What stagesim draws at random, or hangs on an event that Spark's listener cannot see, is read off
the trace of one run and written out.
"""

from __future__ import annotations

from listener import is_visible, matches
from simulator import Json, Trace

TASK_KINDS = ("fail_task", "slow_task")
# What a task knows of itself.
TASK_SELECTORS = ("stage", "partition", "stage_attempt", "attempt", "executor")
TRIGGER_KEYS = ("at", "when", "nth", "after")
EFFECT_KEYS = ("kind", "as", "runs_for", "factor")
PROCESS_EFFECT_KEYS = ("kind", "for", "notice", "detected_after", "host_lost", "silent", "job")
LANDMARKS = ("job_submitted", "stage_submitted", "task_launched", "task_ended", "executor_removed")


def pin(run: Trace) -> Json:
    faults = []
    for number, fault in enumerate(run.scenario.get("faults", [])):
        hits = [
            position
            for position, event in enumerate(run.events)
            if event["event"] == "fault_injected" and event["fault"] == number
        ]
        pin_fault = _pin_task_fault if fault["kind"] in TASK_KINDS else _pin_process_fault
        faults += pin_fault(fault, hits, run.events)
    scenario = {key: value for key, value in run.scenario.items() if key != "expect"}
    # Spark always shuffles its offers.
    cluster = {**scenario["cluster"], "offer_order": "shuffled"}
    return {**scenario, "cluster": cluster, "faults": faults}


def only(record: Json, *keys: str) -> Json:
    return {key: record[key] for key in keys if key in record}


def _pin_task_fault(fault: Json, hits: list[int], events: list[Json]) -> list[Json]:
    static = fault.keys() <= {*EFFECT_KEYS, *TASK_SELECTORS, "name", "recorded"}
    if static and not isinstance(fault.get("executor"), dict):
        return [fault]
    launches = {event["task"]: event for event in events if event["event"] == "task_launched"}
    identity = ("stage", "partition", "stage_attempt", "attempt")
    return [
        {**only(fault, *EFFECT_KEYS), **only(launches[events[hit]["task"]], *identity)}
        for hit in hits
    ]


def _pin_process_fault(fault: Json, hits: list[int], events: list[Json]) -> list[Json]:
    is_random = "every" in fault or "probability" in fault
    keeps_trigger = not is_random and ("when" not in fault or is_visible(fault["when"]))
    if fault["kind"] == "lose_map_output":
        keeps_victim = {"stage", "partition"} <= fault.keys() and not only(
            fault, "executor", "host"
        )
        victim_keys = ["stage", "partition"]
    else:
        keeps_victim = fault["kind"] == "cancel_job" or bool(only(fault, "executor", "host"))
        victim_keys = ["executor", "host", "whole_host"]
    if keeps_trigger and keeps_victim:
        return [fault]

    def trigger(hit: int) -> Json:
        if keeps_trigger:
            return only(fault, *TRIGGER_KEYS)
        if "every" in fault:
            return {"at": f"{events[hit]['t']}us"}
        return _from_landmark(fault.get("when", {}), events[:hit], events[hit]["t"])

    def victim(hit: int) -> Json:
        named = only(fault if keeps_victim else events[hit], *victim_keys)
        # An event names an executor's host as well.
        return only(named, "executor") if "executor" in named and not keeps_victim else named

    return [{**only(fault, *PROCESS_EFFECT_KEYS), **victim(hit), **trigger(hit)} for hit in hits]


def _from_landmark(when: Json, earlier: list[Json], time_us: int) -> Json:
    """Times a moment from the last event before it that Spark shows, as real runs drift."""
    landmarks = [event for event in earlier if event["event"] in LANDMARKS]
    if not landmarks:
        return {"at": f"{time_us}us"}
    task = only(when, "stage", "partition")
    of_task = [event for event in landmarks if "partition" in task and matches(task, event)]
    landmark = (of_task or landmarks)[-1]
    pattern = {**only(landmark, "event", "stage"), **(task if of_task else {})}
    gap_us = time_us - landmark["t"]
    return {
        "when": pattern,
        "nth": sum(matches(pattern, event) for event in landmarks),
        # An alarm for the very instant would ring before the event that the fault must follow.
        "after": f"{gap_us + 1 if gap_us else 0}us",
    }
