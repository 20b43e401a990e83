"""Runs a sweep's shards as Spark tasks, and merges them on the driver.

    spark-submit spark_sweep.py --program build/stagesim-portable SCENARIO --runs 1000000

The scenario comes first. Other options are those of `stagesim sweep`.
"""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pyspark import (  # type: ignore[import-not-found, unused-ignore]
    SparkContext,
    SparkFiles,
    StorageLevel,
    TaskContext,
)

BAD_INPUT = 2
CHUNK_BYTES = 1 << 20
SHARDS_PER_CORE = 4
MAX_SHARDS = 1000  # The merge has all of them open at once.
# No sweep has this many rows, so running this shard only checks the command line.
EMPTY_SHARD = f"{10**12}/{10**12}"


@dataclass
class Sweep:
    """A sweep's command line, with the files that it reads, to be run on any machine."""

    words: list[str] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)

    def carry(self, path: str) -> str:
        """Takes the file along, and returns the name that it will have."""
        name = f"{len(self.files)}-{Path(path).name}"
        self.files[name] = Path(path).read_bytes()
        return name

    def run(self, program: str, folder: Path, *more: str) -> None:
        for name, content in self.files.items():
            (folder / name).write_bytes(content)
        done = subprocess.run(
            [program, "sweep", *self.words, *more],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            errors="replace",
            check=False,
        )
        if done.returncode != 0:
            raise ValueError(done.stderr.strip() or f"{program} ended with {done.returncode}")


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    """The options that concern this program, and the rest, which are passed on as they are."""
    parser = argparse.ArgumentParser(
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("scenario")
    parser.add_argument("--program", default="stagesim", help="the stagesim to send to executors")
    parser.add_argument("--shards", type=int, help=f"default: {SHARDS_PER_CORE} for each core")
    for name in ("--csv", "--report", "--deadline", "--properties-file"):
        parser.add_argument(name)
    for name in ("--patch", "--variant", "--require"):
        parser.add_argument(name, action="append", default=[])
    parser.add_argument("--json", action="store_true")
    options, rest = parser.parse_known_args()
    for word in rest:
        if word.partition("=")[0] in ("--shard", "--resume", "--threads"):
            parser.error(f"{word} does not apply: Spark divides the work and retries it")
    if options.shards is not None and not 1 <= options.shards <= MAX_SHARDS:
        parser.error(f"--shards must be from 1 to {MAX_SHARDS}")
    return options, rest


def pack(options: argparse.Namespace, rest: list[str]) -> Sweep:
    sweep = Sweep()

    def carry(path: str) -> str:
        for output in filter(None, (options.csv, options.report)):
            if os.path.exists(output) and os.path.samefile(output, path):
                raise ValueError(f"{output} is also an input, and would be overwritten")
        return sweep.carry(path)

    sweep.words = [carry(options.scenario), *rest]
    if options.properties_file:
        sweep.words.append(f"--properties-file={carry(options.properties_file)}")
    sweep.words += [f"--patch={carry(path)}" for path in options.patch]
    for variant in options.variant:
        name, equals, path = variant.partition("=")
        sweep.words.append(f"--variant={name}{equals}{carry(path) if path else ''}")
    if options.deadline:
        sweep.words.append(f"--deadline={options.deadline}")
    return sweep


def run_shard(sweep: Sweep, program: str, index: int, count: int) -> Iterator[tuple[int, bytes]]:
    """On an executor: the shard's compressed CSV, piece by piece."""
    task = TaskContext.get()
    with tempfile.TemporaryDirectory(prefix="stagesim-") as folder:
        csv = Path(folder, "shard.csv.zst")
        sweep.run(
            os.path.abspath(SparkFiles.get(program)),
            Path(folder),
            f"--shard={index}/{count}",
            f"--threads={task.cpus() if task else 1}",
            f"--csv={csv}",
        )
        with csv.open("rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                yield index, chunk


def run_on_cluster(sweep: Sweep, program: Path, shards: int | None, folder: Path) -> list[Path]:
    with SparkContext(appName="stagesim sweep") as spark:
        count = shards or min(SHARDS_PER_CORE * spark.defaultParallelism, MAX_SHARDS)
        spark.addFile(program.as_uri())
        chunks = spark.parallelize(range(1, count + 1), count).flatMap(
            lambda index: run_shard(sweep, program.name, index, count)
        )
        # All shards run at once, and the driver then holds one at a time.
        chunks.persist(StorageLevel.DISK_ONLY).count()
        paths = [folder / f"shard-{index}.csv.zst" for index in range(1, count + 1)]
        for index, chunk in chunks.toLocalIterator():
            with paths[index - 1].open("ab") as file:
                file.write(chunk)
    return paths


def merge(program: Path, shards: list[Path], options: argparse.Namespace) -> int:
    given = {name: getattr(options, name) for name in ("csv", "report", "deadline")}
    words = [f"--{name}={value}" for name, value in given.items() if value]
    words += [f"--require={rule}" for rule in options.require]
    if options.json:
        words.append("--json")
    return subprocess.run([program, "merge", *shards, *words], check=False).returncode


def main() -> int:
    options, rest = parse_arguments()
    with tempfile.TemporaryDirectory(prefix="stagesim-") as folder:
        # What is wrong with the command line must show before the cluster has done its work.
        try:
            found = shutil.which(options.program)
            if found is None:
                raise ValueError(f"{options.program}: no such program; name it with --program")
            for output in filter(None, (options.csv, options.report)):
                if os.path.isdir(output) or not os.access(Path(output).parent, os.W_OK):
                    raise ValueError(f"{output}: cannot write there")
            program = Path(found).resolve()
            sweep = pack(options, rest)
            rules = [f"--require={rule}" for rule in options.require]
            sweep.run(str(program), Path(folder), f"--shard={EMPTY_SHARD}", *rules)
        except (OSError, ValueError) as error:
            print(error, file=sys.stderr)
            return BAD_INPUT
        return merge(program, run_on_cluster(sweep, program, options.shards, Path(folder)), options)


if __name__ == "__main__":
    sys.exit(main())
