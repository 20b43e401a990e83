"""Adds a run to a case: a folder with a scenario.json, and N.zstd and N.faults for each run."""

from __future__ import annotations

import itertools
import json
import re
import subprocess
import tempfile
from pathlib import Path

import simulator
from errors import TestbedError
from live_run import WARM_UP_GROUP
from pinning import pin
from recording import Hit
from simulator import Json

MACHINE_SETTINGS = re.compile(
    r"JavaOptions|ClassPath|eventLog\.dir|extraListeners|allocation\.file"
)
WARM_UP_EVENTS = re.compile(r"SparkListener(Job|Stage|Task|SpeculativeTask)")


def scrubbed_events(log: Path) -> list[Json]:
    """Spark's event log without the warm-up job, the machine's paths and its environment."""
    events = []
    warming_up = False
    for line in log.read_text(encoding="utf-8").splitlines():
        event = json.loads(line.replace(json.dumps(str(log.parent))[1:-1], "/data/app"))
        kind = event["Event"]
        warming_up |= event.get("Properties", {}).get("spark.jobGroup.id") == WARM_UP_GROUP
        if warming_up and WARM_UP_EVENTS.match(kind):
            warming_up = kind != "SparkListenerJobEnd"
            continue
        if kind == "SparkListenerEnvironmentUpdate":
            event.update(
                {"Classpath Entries": {}, "System Properties": {}, "Hadoop Properties": {}}
            )
            event["JVM Information"]["Java Home"] = ""
        for key in event.keys() & {"Spark Properties", "Properties"}:
            event[key] = {k: v for k, v in event[key].items() if not MACHINE_SETTINGS.search(k)}
        events.append(event)
    return events


def check(folder: Path, scenario: Json) -> None:
    """Refuses a folder that cannot take a run of this pinned scenario."""
    file = folder / "scenario.json"
    if file.exists():
        if _resolved(simulator.trace_file(str(file))) != _resolved(simulator.trace(scenario)):
            raise TestbedError(f"{file}: is another scenario than the one to run")
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise TestbedError(f"{folder}: is neither a case nor an empty folder")


def _resolved(run: simulator.Trace) -> Json:
    return {**pin(run), "seed": None}


def add(folder: Path, scenario: Json, events: list[Json], hits: list[Hit]) -> Path:
    """Replaces nothing. The log, by which a run is found, appears last and whole."""
    folder.mkdir(parents=True, exist_ok=True)
    check(folder, scenario)
    lines = "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in events)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        log, file = Path(scratch, "log"), Path(scratch, "scenario.json")
        if subprocess.run(["zstd", "-q12", "-o", log], input=lines.encode()).returncode != 0:
            raise TestbedError(f"{folder}: zstd could not write the log")
        if not (folder / file.name).exists():
            file.write_text(json.dumps(scenario, indent=2) + "\n")
            file.replace(folder / file.name)
        name = _claim_name(folder)
        name.with_suffix(".faults").write_text("".join(f"{hit}\n" for hit in hits))
        return log.replace(name)


def _claim_name(folder: Path) -> Path:
    for number in itertools.count(1):
        log = folder / f"{number}.zstd"
        try:
            if not log.exists():
                log.with_suffix(".faults").touch(exist_ok=False)
                return log
        except FileExistsError:
            continue
    raise AssertionError("numbers do not run out")
