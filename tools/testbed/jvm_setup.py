"""Finds Java and Spark, and compiles the sources in jvm/ once for each version of them."""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from errors import TestbedError

SOURCES = Path(__file__).resolve().parent / "jvm"
# A dozen JVMs share a few cores, and their tasks only sleep.
LIGHT_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]


def spark_home() -> Path:
    home = os.environ.get("SPARK_HOME")
    if not home:
        raise TestbedError("SPARK_HOME: not set; name a Spark 4.1 folder, such as pyspark's")
    if not any(Path(home).glob("jars/spark-core_2.13-4.1.*.jar")):
        raise TestbedError(f"SPARK_HOME: {home}/jars does not hold Spark 4.1")
    return Path(home).resolve()


def class_path() -> str:
    if sys.platform != "linux":
        raise TestbedError("needs Linux, where every 127.x.y.z is a loopback address")
    jars = spark_home() / "jars"
    for program in ("java", "zstd"):
        if not shutil.which(program):
            raise TestbedError(f"{program}: not found in PATH")
    sources = sorted(SOURCES.glob("*.scala"))
    inputs = [*jars.glob("spark-core_*.jar")][0].name.encode()
    digest = hashlib.sha256(inputs + b"".join(map(Path.read_bytes, sources))).hexdigest()
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "stagesim-testbed"
    jar = cache.resolve() / f"{digest[:16]}.jar"
    if not jar.exists():
        _compile(sources, f"{jars}/*", jar)
    return f"{jars}/*:{jar}"


def _compile(sources: list[Path], jars: str, jar: Path) -> None:
    jar.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=jar.parent) as folder:
        built = Path(folder, jar.name)
        scalac = ["java", *LIGHT_JVM, "-cp", jars, "scala.tools.nsc.Main", "-usejavacp"]
        done = subprocess.run(
            [*scalac, "-d", built, *sources], capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            raise TestbedError(f"{SOURCES}: does not compile:\n{done.stdout}{done.stderr}")
        built.replace(jar)
