"""Puts Spark's listener events in the terms of a trace, and follows who runs and holds what."""

from __future__ import annotations

from simulator import Json

TASK_FIELDS = {"stage", "stage_attempt", "partition", "executor"}
# The events of a trace that Spark's listener sees too, with the fields that mean the same there.
VISIBLE = {
    "job_submitted": {"job", "entry", "stage"},
    "job_ended": {"job", "outcome"},
    "stage_submitted": {"stage", "attempt"},
    "stage_completed": {"stage", "attempt"},
    "stage_failed": {"stage", "attempt"},
    "task_launched": TASK_FIELDS | {"attempt", "speculative"},
    "task_ended": TASK_FIELDS | {"outcome"},
    "executor_added": {"executor", "host"},
    "executor_removed": {"executor", "host"},
}
TASK_OUTCOMES = {
    "Success": "success",
    "TaskResultLost": "result_lost",
    "FetchFailed": "fetch_failed",
    "ExecutorLostFailure": "executor_lost",
    "TaskKilled": "killed",
    "Resubmitted": "resubmitted",
}


def is_visible(pattern: Json) -> bool:
    fields = VISIBLE.get(pattern["event"])
    return fields is not None and pattern.keys() - {"event"} <= fields


def matches(pattern: Json, event: Json) -> bool:
    return all(str(event.get(key)) == str(value) for key, value in pattern.items())


def task_fields(event: Json, stage: str) -> Json:
    task = event["Task Info"]
    return {
        "task": task["Task ID"],
        "stage": stage,
        "stage_attempt": event["Stage Attempt ID"],
        "partition": task["Partition ID"],
        "executor": task["Executor ID"],
        "attempt": task["Attempt"],
        "speculative": task["Speculative"],
    }


class Listener:
    def __init__(self, first_executors: int, executors_per_host: int) -> None:
        self._first_executors = first_executors
        self._executors_per_host = executors_per_host
        self._stage_names: dict[int, str] = {}
        self._jobs: dict[int, Json] = {}
        self.addresses: dict[str, str] = {}  # By the names of executors and of hosts.
        self.host_of: dict[str, str] = {}
        self.live: set[str] = set()
        self.running: dict[int, Json] = {}  # The launch of each task.
        self.outputs: dict[tuple[str, int], Json] = {}  # The last success, by stage and partition.

    def forget_jobs(self) -> None:
        """The next job is job 0."""
        self._jobs.clear()

    def translate(self, event: Json) -> Json | None:
        translators = {
            "SparkListenerJobStart": self._job_submitted,
            "SparkListenerJobEnd": self._job_ended,
            "SparkListenerStageSubmitted": self._stage,
            "SparkListenerStageCompleted": self._stage,
            "SparkListenerTaskStart": self._task_launched,
            "SparkListenerTaskEnd": self._task_ended,
            "SparkListenerExecutorAdded": self._executor_added,
            "SparkListenerExecutorRemoved": self._executor_removed,
        }
        translator = translators.get(event["Event"])
        return translator(event) if translator else None

    def _job_submitted(self, event: Json) -> Json:
        # An RDD is made after all of its ancestors.
        final = max(event["Stage Infos"], key=lambda stage: stage["RDD Info"][0]["RDD ID"])
        self._jobs[event["Job ID"]] = job = {
            "job": len(self._jobs),
            "entry": int(event["Properties"].get("spark.jobGroup.id", len(self._jobs))),
            "stage": final["RDD Info"][0]["Name"],
        }
        return {"event": "job_submitted", **job}

    def _job_ended(self, event: Json) -> Json:
        outcome = "succeeded" if event["Job Result"]["Result"] == "JobSucceeded" else "failed"
        return {"event": "job_ended", **self._jobs[event["Job ID"]], "outcome": outcome}

    def _stage(self, event: Json) -> Json:
        stage = event["Stage Info"]
        self._stage_names[stage["Stage ID"]] = name = stage["RDD Info"][0]["Name"]
        kind = "stage_submitted"
        if event["Event"] == "SparkListenerStageCompleted":
            kind = "stage_failed" if "Failure Reason" in stage else "stage_completed"
        return {"event": kind, "stage": name, "attempt": stage["Stage Attempt ID"]}

    def _task(self, event: Json) -> Json:
        return task_fields(event, self._stage_names[event["Stage ID"]])

    def _task_launched(self, event: Json) -> Json:
        task = self._task(event)
        self.running[task["task"]] = task
        return {"event": "task_launched", **task}

    def _task_ended(self, event: Json) -> Json:
        task, reason = self._task(event), event["Task End Reason"]
        outcome = TASK_OUTCOMES.get(reason["Reason"], "exception")
        if outcome == "fetch_failed" and not reason.get("Block Manager Address"):
            outcome = "metadata_fetch_failed"
        self.running.pop(task["task"], None)
        if outcome == "success":
            self.outputs[task["stage"], task["partition"]] = task
        return {"event": "task_ended", **task, "outcome": outcome}

    def _executor_added(self, event: Json) -> Json:
        executor, address = event["Executor ID"], event["Executor Info"]["Host"]
        self.host_of[executor] = host = self._name_host(executor, address)
        self.addresses[executor] = self.addresses[host] = address
        self.live.add(executor)
        return {"event": "executor_added", "executor": executor, "host": host}

    def _name_host(self, executor: str, address: str) -> str:
        """The first executors fill the hosts in order, and a new host takes the next number."""
        hosts = set(self.host_of.values())
        for host in hosts:
            if self.addresses[host] == address:
                return host
        if int(executor) < self._first_executors:
            return f"host{int(executor) // self._executors_per_host}"
        return f"host{len(hosts)}"

    def _executor_removed(self, event: Json) -> Json | None:
        executor = event["Executor ID"]
        if executor not in self.live:  # Spark may post one removal twice.
            return None
        self.live.remove(executor)
        return {"event": "executor_removed", "executor": executor, "host": self.host_of[executor]}
