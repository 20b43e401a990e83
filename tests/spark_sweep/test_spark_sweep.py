"""Runs the sweep application on a real Spark, in separate processes on loopback.

SPARK_HOME=... STAGESIM=build/stagesim python3 tests/spark_sweep/test_spark_sweep.py
"""

import os
import subprocess
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))

from support import PROGRAM, ROOT, ProgramTest, two_stages

APPLICATION = ROOT / "tools" / "spark_sweep" / "spark_sweep.py"


class SparkSweepTest(ProgramTest):
    def submit(self, *arguments):
        # The workers of a local cluster write into SPARK_HOME, so it is given one of links.
        home = self.folder / "spark"
        home.mkdir(exist_ok=True)
        for name in ("bin", "jars", "python"):
            if not (home / name).exists():
                (home / name).symlink_to(Path(os.environ["SPARK_HOME"]).resolve() / name)
        (home / "RELEASE").touch()
        settings = {
            "spark.ui.enabled": "false",
            "spark.master.rest.enabled": "false",
            "spark.driver.host": "127.0.0.1",
            "spark.executor.memory": "512m",
        }
        command = [home / "bin" / "spark-submit", "--master", "local-cluster[2,1,512]"]
        command += [f"--conf={key}={value}" for key, value in settings.items()]
        environment = {
            "PYSPARK_PYTHON": sys.executable,
            **os.environ,
            "SPARK_HOME": str(home),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_HOSTNAME": "localhost",
            "SPARK_LOCAL_DIRS": str(self.folder),
        }
        return subprocess.run(
            [*command, APPLICATION, "--program", PROGRAM, *arguments],
            cwd=self.folder,
            env=environment,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
            check=False,
        )

    def test_gives_the_same_csv_and_statistics_as_one_machine(self):
        self.write("my job.json", two_stages(faults=[{"kind": "fail_task", "probability": 0.3}]))
        self.write("patches/wide.json", {"cluster": {"executors": 4}})
        self.write("spark-defaults.conf", "spark.locality.wait 0s\n")
        sweep = ["my job.json", "--runs", "101", "--seed", "7", "--deadline", "400ms", "--json"]
        sweep += ["--variant", "narrow=", "--variant", "wide=patches/wide.json"]
        sweep += ["--vary", "spark.task.maxFailures=1,3"]
        sweep += ["--properties-file", "spark-defaults.conf"]
        sweep += ["--require", "failed<1%"]
        here = self.stagesim("sweep", *sweep, "--csv", "here.csv", status=1)

        there = self.submit(*sweep, "--shards", "5", "--csv", "there.csv")

        self.assertEqual(there.returncode, 1, there.stdout + there.stderr)
        rows = (self.folder / "there.csv").read_bytes()
        self.assertEqual(rows.count(b"\n"), 1 + 4 * 101)
        self.assertEqual(rows, (self.folder / "here.csv").read_bytes())
        self.assertIn(here.stdout, there.stdout)

    def test_refuses_bad_input_before_it_starts_executors(self):
        self.write("job.json", two_stages())
        for words, message in [
            (["--vary", "spark.executor.memory=1g,2g"], "no effect"),
            (["--csv", "job.json"], "also an input"),
        ]:
            done = self.submit("job.json", *words)
            self.assertEqual(done.returncode, 2, done.stdout + done.stderr)
            self.assertIn(message, done.stdout + done.stderr)
        self.assertFalse((self.folder / "spark" / "work").exists())


if __name__ == "__main__":
    unittest.main()
