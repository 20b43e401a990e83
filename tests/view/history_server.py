#!/usr/bin/env python3
"""Has Spark's own History Server load exported runs, and compares what its REST API says.

usage: SPARK_HOME=... tests/view/history_server.py PATH_TO_STAGESIM

The server listens on loopback only, and is stopped at the end.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import unittest
import urllib.error
import urllib.request
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LOOPBACK = "127.0.0.1"
START_TIMEOUT_S = 240
HOSTILE = '</script><img src=x> "quoted" \\ \n \x1b[31m 数据'


def stagesim(*arguments):
    command = [PROGRAM, *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def free_port():
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return probe.getsockname()[1]


class HistoryServerTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="stagesim-history-")
        cls.addClassCleanup(scratch.cleanup)
        folder = Path(scratch.name)
        hostile = folder / "hostile.json"
        hostile.write_text(json.dumps({"stages": [{"name": HOSTILE, "partitions": 2}]}))

        cls.logs = folder / "logs"
        cls.runs = {}
        for scenario in [*sorted((ROOT / "scenarios").glob("*.json")), hostile]:
            written = stagesim("export", scenario, "--format", "eventlog", "-o", f"{cls.logs}/")
            cls.runs[scenario.stem] = (Path(written["output"]).name, stagesim("run", scenario))
        cls.start_server(folder)

    @classmethod
    def start_server(cls, folder):
        port = free_port()
        cls.address = f"http://{LOOPBACK}:{port}"
        cls.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        cls.server_log = folder / "server.log"
        spark = Path(os.environ["SPARK_HOME"])
        options = f"-Dspark.history.fs.logDirectory={cls.logs} -Dspark.history.ui.port={port}"
        with cls.server_log.open("w") as log:
            server = subprocess.Popen(
                [spark / "bin" / "spark-class", "org.apache.spark.deploy.history.HistoryServer"],
                env={**os.environ, "SPARK_LOCAL_IP": LOOPBACK, "SPARK_HISTORY_OPTS": options},
                cwd=folder,
                stdout=log,
                stderr=log,
            )
        cls.addClassCleanup(server.wait)
        cls.addClassCleanup(server.kill)

        deadline = time.monotonic() + START_TIMEOUT_S
        while server.poll() is None and time.monotonic() < deadline:
            try:
                if len(json.loads(cls.fetch("api/v1/applications"))) == len(cls.runs):
                    return
            except (urllib.error.URLError, ConnectionError):
                pass
            time.sleep(1)
        raise AssertionError(f"not every log was listed:\n{cls.server_log.read_text()}")

    @classmethod
    def fetch(cls, path):
        with cls.opener.open(f"{cls.address}/{path}", timeout=120) as response:
            return response.read().decode()

    def api(self, application, resource):
        return json.loads(self.fetch(f"api/v1/applications/{application}/{resource}"))

    def test_counts_of_jobs_stages_and_tasks_are_ours(self):
        for name, (application, summary) in self.runs.items():
            with self.subTest(name):
                jobs = Counter(job["status"].lower() for job in self.api(application, "jobs"))
                ours = Counter(job["outcome"] for job in summary["jobs"])
                self.assertEqual(jobs["succeeded"], ours["succeeded"])
                self.assertEqual(jobs["failed"], ours["failed"])

                stages = self.api(application, "stages?details=true")
                ran = [stage for stage in stages if "submissionTime" in stage]
                self.assertEqual(len(ran), summary["stage_attempts"])
                tasks = [task for stage in ran for task in stage["tasks"].values()]
                self.assertEqual(len(tasks), summary["tasks"]["launched"])
                succeeded = sum(stage["numCompleteTasks"] for stage in ran)
                self.assertEqual(succeeded, summary["tasks"]["succeeded"])
                # Spark counts a task as failed when its output is lost after its success.
                redone = (self.logs / application).read_text().count('"Resubmitted"')
                failed = sum(stage["numFailedTasks"] for stage in ran)
                self.assertEqual(failed - redone, summary["tasks"]["failed"])
        self.assertNotIn("Exception", self.server_log.read_text())

    def test_a_fetch_failure_shows_as_one(self):
        application, summary = self.runs["executor-crash"]
        failed = self.api(application, "stages?status=failed&details=true")
        errors = [task.get("errorMessage", "") for s in failed for task in s["tasks"].values()]
        self.assertGreater(summary["fetch_failures"], 0)
        self.assertEqual(
            sum(e.startswith("FetchFailed") for e in errors), summary["fetch_failures"]
        )

    def test_the_pages_are_served(self):
        application, _ = self.runs["executor-crash"]
        for page in ["jobs/", "jobs/job/?id=0", "stages/", "stages/stage/?id=3&attempt=0"]:
            with self.subTest(page):
                self.assertIn("stage", self.fetch(f"history/{application}/{page}"))

    def test_a_hostile_name_stays_text(self):
        application, _ = self.runs["hostile"]
        self.assertEqual(self.api(application, "stages")[0]["name"], HOSTILE)


if __name__ == "__main__":
    if len(sys.argv) != 2 or "SPARK_HOME" not in os.environ:
        sys.exit(__doc__)
    PROGRAM = Path(sys.argv.pop()).resolve()
    unittest.main()
