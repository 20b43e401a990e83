#!/usr/bin/env python3
"""Measures how well stagesim replays and predicts the Spark event logs in some folders.

Every log is imported and replayed. Logs of one application in one folder, recorded on clusters of
different shapes, predict each other. Complete copies of one run must give one scenario. Where a
folder has a CSV file with a "file" column, its "duration_ms" and "successful_tasks" are the truth.
"""

from __future__ import annotations

import argparse
import csv
import itertools
import json
import os
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PART = re.compile(r"events_\d+_|EVENT_LOG_\d|eventlog(-[\d-]+)?(\.\w+)?$")
NOT_LOGS = {".csv", ".md", ".txt", ".py", ".scala", ".sh"}
MEGABYTE = 1_000_000


@dataclass
class Log:
    path: Path
    report: dict[str, Any]
    scenario: dict[str, Any]
    duration_ms: float
    successes: int

    @property
    def has_failures(self) -> bool:
        tasks = self.report["recorded"]["tasks"]
        return bool(tasks["failed"] or tasks["killed"] or self.report["faults"])

    @property
    def shape(self) -> tuple[int, int] | None:
        """Executors and cores, unless dynamic allocation chose them."""
        conf = self.scenario.get("conf", {})
        if str(conf.get("spark.dynamicAllocation.enabled")).lower() == "true":
            return None
        keys = ("spark.executor.instances", "spark.executor.cores")
        return (int(conf[keys[0]]), int(conf[keys[1]])) if keys[0] in conf else None

    def error(self, simulated_ms: float) -> float:
        """In percent of the recorded duration."""
        return 100 * (simulated_ms - self.duration_ms) / max(self.duration_ms, 1)


class Verdicts:
    """Prints each figure beside its limit, and remembers what failed."""

    def __init__(self) -> None:
        self.failures: list[str] = []

    def require(self, holds: bool, failure: str) -> None:
        if not holds:
            print(f"  FAILED: {failure}")
            self.failures.append(failure)

    def figure(self, name: str, value: float, unit: str, limit: float, least: bool = False) -> None:
        print(f"  {name}: {value:.1f}{unit} (at {'least' if least else 'most'} {limit:g}{unit})")
        self.require(value >= limit if least else value <= limit, name)


def find_logs(path: Path) -> Iterator[Path]:
    if not path.is_dir() or any(PART.match(child.name) for child in path.iterdir()):
        yield path
        return
    for child in sorted(path.iterdir()):
        if not child.name.startswith(".") and (child.is_dir() or child.suffix not in NOT_LOGS):
            yield from find_logs(child)


def read_truth(folder: Path) -> dict[Path, dict[str, str]]:
    truth = {}
    for table in folder.rglob("*.csv"):
        with table.open(encoding="utf-8-sig", newline="") as file:
            rows = [row for row in csv.DictReader(file) if row.get("file")]
        truth.update({table.parent / row["file"]: row for row in rows})
    return truth


def import_logs(program: Path, folder: Path, verdicts: Verdicts) -> list[Log]:
    truth = read_truth(folder)
    logs = []
    for path in find_logs(folder):
        command = [str(program), "import", str(path.absolute()), "--json", "-o", "-"]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
        if done.returncode != 0:
            jobless = done.returncode == 2 and "no jobs" in done.stderr
            verdicts.require(jobless, done.stderr.strip() or f"{path}: status {done.returncode}")
            continue
        report = json.loads(done.stderr)
        row = truth.get(path, {})
        duration_ms = float(row.get("duration_ms") or report["recorded"]["duration_ms"])
        successes = int(row.get("successful_tasks") or report["recorded"]["tasks"]["succeeded"])
        logs.append(Log(path, report, json.loads(done.stdout), duration_ms, successes))
    return logs


def report_replays(logs: list[Log], options: argparse.Namespace, verdicts: Verdicts) -> None:
    errors: dict[bool, list[float]] = {False: [], True: []}
    print(f"  {'recorded ms':>12}{'replayed ms':>13}{'error':>8}  {'outcome':<11}log")
    for log in logs:
        simulated = log.report["simulated"]
        error = log.error(simulated["duration_ms"])
        ended = log.report["recorded"]["outcome"] is not None
        if ended:  # Otherwise there is no duration to compare with.
            errors[log.has_failures].append(abs(error))
        shown = f"{error:+.1f}%" if ended else ""
        print(
            f"  {log.duration_ms:12.0f}{simulated['duration_ms']:13.0f}{shown:>8}  "
            f"{simulated['outcome']:<11}{log.path}{' (failures)' if log.has_failures else ''}"
        )
        verdicts.require(simulated["outcome"] in ("succeeded", "failed"), "the replay does not end")
        if ended and simulated["outcome"] != log.report["recorded"]["outcome"]:
            print(f"  {'':35}recorded as {log.report['recorded']['outcome']}")
            verdicts.require(log.has_failures and not options.same_outcome, "another outcome")
        verdicts.require(
            log.has_failures or simulated["tasks"]["succeeded"] == log.successes,
            f"{simulated['tasks']['succeeded']} tasks succeeded, not {log.successes}",
        )
    if timed := errors[False] + errors[True]:
        name = f"median error of {len(timed)} replays"
        verdicts.figure(name, statistics.median(timed), "%", options.median)
    if errors[False]:
        verdicts.figure("worst without failures", max(errors[False]), "%", options.worst)
    if errors[True]:
        verdicts.figure("worst with failures", max(errors[True]), "%", options.worst_with_failures)


def report_copies(logs: list[Log], verdicts: Verdicts) -> None:
    runs = defaultdict(list)
    for log in logs:
        if log.report["complete"]:
            runs[log.report["application"], log.report["recorded"]["duration_ms"]].append(log)
    for first, *others in runs.values():
        differing = [log.path for log in others if log.scenario != first.scenario]
        if others:
            print(f"  {1 + len(others) - len(differing)} forms give the scenario of {first.path}")
        for path in differing:
            verdicts.require(False, f"{path} gives another scenario")


def predict(program: Path, log: Log, shape: tuple[int, int]) -> float:
    command = [str(program), "run", str(log.path.absolute()), "--json"]
    command += ["--num-executors", str(shape[0]), "--executor-cores", str(shape[1])]
    output = subprocess.run(command, capture_output=True, check=True).stdout
    return float(json.loads(output)["duration_ms"])


def report_predictions(logs: list[Log], options: argparse.Namespace, verdicts: Verdicts) -> None:
    families: dict[tuple[Path, str, str], dict[tuple[int, int], Log]] = defaultdict(dict)
    # Of repeated runs, "2x4" counts and not "2x4-again".
    for log in sorted(logs, key=lambda log: (len(log.path.name), log.path)):
        if log.shape and not log.has_failures:
            work = sorted(stage.get("partitions", 1) for stage in log.scenario["stages"])
            key = (log.path.parent, log.report["application"], str(work))
            families[key].setdefault(log.shape, log)
    errors, errors_of_smaller = [], []
    for (_, name, _), family in families.items():
        largest = max(family, key=lambda shape: shape[0] * shape[1])
        for source, target in itertools.permutations(sorted(family), 2):
            error = family[target].error(predict(options.program, family[source], target))
            print(f"  {source[0]}x{source[1]} -> {target[0]}x{target[1]}{error:+7.1f}%  {name!r}")
            errors.append(abs(error))
            if largest not in (source, target):
                errors_of_smaller.append(abs(error))
    if errors:
        verdicts.figure(f"mean error of {len(errors)} predictions", statistics.mean(errors), "%", 6)
        verdicts.figure("worst prediction", max(errors), "%", 18)
    if errors_of_smaller:
        verdicts.figure(
            "mean without the largest shape", statistics.mean(errors_of_smaller), "%", 3
        )


def repeat_jobs(text: bytes, size: int) -> Iterator[bytes]:
    """A log of about `size` bytes: the jobs of `text` again and again, with later ids and times."""
    lines = text.splitlines(keepends=True)
    is_work = re.compile(rb'\{"Event":"(SparkListener(Job|Stage|Task)|org\.)').match
    is_end = re.compile(rb'\{"Event":"SparkListener(ApplicationEnd|ExecutorRemoved)').match
    yield b"".join(line for line in lines if not is_work(line) and not is_end(line))
    work = b"".join(line for line in lines if is_work(line))
    ids = rb'(?<=Job ID":)\d+|(?<=Stage ID":)\d+|(?<=Task ID":)\d+|(?<=RDD ID":)\d+'
    pieces = re.split(rb'((?<=Time":)\d{13}|' + ids + rb'|(?<=IDs":\[)[\d,]+)', work)
    numbers = [[int(number) for number in piece.split(b",")] for piece in pieces[1::2]]
    times = [row[0] for row in numbers if row[0] >= 10**12]
    id_step = 1 + max(max(row) for row in numbers if row[0] < 10**12)
    time_step = 1 + max(times) - min(times)
    for copy in range(1 + size // len(work)):
        pieces[1::2] = [
            b",".join(b"%d" % (n + copy * (time_step if n >= 10**12 else id_step)) for n in row)
            for row in numbers
        ]
        yield b"".join(pieces)


def report_speed(options: argparse.Namespace, verdicts: Verdicts) -> None:
    command = [str(options.program), "import", "-", "-o", os.devnull, "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        chunks = repeat_jobs(options.speed.read_bytes(), options.megabytes * MEGABYTE)
        size = sum(map(process.stdin.write, chunks))
        process.stdin.close()
        report = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{options.speed}, repeated to {size // MEGABYTE} MB and {report['tasks']} tasks")
    speed = size / MEGABYTE / (usage.ru_utime + usage.ru_stime)
    verdicts.figure("import and replay, per CPU-second", speed, " MB", 400, least=True)
    verdicts.figure("peak memory", peak_bytes / MEGABYTE, " MB", 200)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folders", nargs="*", type=Path, metavar="FOLDER", help="each is judged by itself")
    add("--program", type=Path, default=Path(__file__).resolve().parents[1] / "build" / "stagesim")
    add("--check", action="store_true", help="exit with 1 if a figure misses its limit")
    add("--median", type=float, default=1, metavar="PERCENT", help="limit for replays (1)")
    add("--worst", type=float, default=12, metavar="PERCENT", help="limit for replays (12)")
    add("--worst-with-failures", type=float, default=15, metavar="PERCENT", help="likewise (15)")
    add("--same-outcome", action="store_true", help="of logs with failures too")
    add("--speed", type=Path, metavar="LOG", help="time this uncompressed log, made large")
    add("--megabytes", type=int, default=1000, metavar="N", help="how large (1000)")
    options = parser.parse_args()
    if not options.folders and not options.speed:
        parser.error("give a folder of logs, or --speed")
    for path in [options.program, *options.folders, *filter(None, [options.speed])]:
        if not path.exists():
            parser.error(f"{path} does not exist")
    if options.speed and b'"SparkListenerJobStart"' not in options.speed.read_bytes():
        parser.error("--speed takes an uncompressed log that has a job")
    options.program = options.program.absolute()
    return options


def main() -> int:
    options = parse_options()
    verdicts = Verdicts()
    for folder in options.folders:
        print(folder)
        logs = import_logs(options.program, folder, verdicts)
        verdicts.require(bool(logs), "no log with a job is there")
        if logs:
            report_replays(logs, options, verdicts)
            report_copies(logs, verdicts)
            report_predictions(logs, options, verdicts)
    if options.speed:
        report_speed(options, verdicts)
    return 1 if options.check and verdicts.failures else 0


if __name__ == "__main__":
    sys.exit(main())
