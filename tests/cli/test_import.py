import json
import re
import subprocess
import sys
import unittest

from support import PROGRAM, ROOT, ProgramTest

LOGS = ROOT / "tests" / "eventlog" / "logs"
FORMS = LOGS / "file-forms"
PLAIN = next((FORMS / "plain").iterdir())
CLEAN = LOGS / "five-stage" / "clean.zstd"
DYNAMIC = LOGS / "dynamic-allocation.zstd"


class ImportTest(ProgramTest):
    def test_prints_both_durations_and_writes_what_it_replayed(self):
        text = self.stagesim("import", CLEAN, "-o", "app.json").stdout
        self.assertRegex(text, r"recorded +7\.921s")
        self.assertRegex(text, r"simulated +[78]\.\d+s +[+-]\d\.\d%")
        report = self.json("import", CLEAN)
        self.assertEqual(report["recorded"]["duration_ms"], 7921)
        run = self.json("run", "app.json")
        self.assertEqual(run["duration_ms"], report["simulated"]["duration_ms"])
        self.assertEqual(run["fingerprint"], self.json("run", CLEAN)["fingerprint"])

    def test_without_faults_the_aborted_job_succeeds(self):
        log = LOGS / "five-stage" / "task-abort.zstd"
        self.assertEqual(self.json("import", log)["simulated"]["outcome"], "failed")
        report = self.json("import", log, "--without-faults")
        self.assertEqual((report["simulated"]["outcome"], report["faults"]), ("succeeded", 0))

    def test_changes_go_into_the_scenario_and_the_report(self):
        report = self.json("import", CLEAN, "--num-executors", 1, "-o", "app.json")
        self.assertEqual(report["simulated"]["cluster"], "recorded")
        self.assertEqual(report["changed"]["cluster"], "fixed")
        self.assertGreater(report["changed"]["difference_percent"], 50)
        run = self.json("run", "app.json")
        self.assertEqual(run["duration_ms"], report["changed"]["duration_ms"])

    def test_a_local_cluster_stays_on_its_one_host(self):
        trace = self.stagesim("run", CLEAN, "--num-executors", 5, "--trace", "-").stdout
        events = [json.loads(line) for line in trace.splitlines()[1:]]
        hosts = [event["host"] for event in events if event["event"] == "executor_added"]
        self.assertEqual(hosts, ["host0"] * 5)

    def test_a_delayed_job_is_not_starved_by_recorded_removals(self):
        slow = json.dumps({"kind": "slow_task", "factor": 20})
        report = self.json("import", DYNAMIC, "--fault", slow)
        self.assertEqual(report["changed"]["cluster"], "dynamic")
        self.assertEqual(report["changed"]["outcome"], "succeeded")


class AccuracyTest(unittest.TestCase):
    def check(self, *arguments):
        command = [sys.executable, ROOT / "tools" / "accuracy.py", "--program", PROGRAM, "--check"]
        return subprocess.run([*command, *arguments], capture_output=True, text=True)

    def test_the_recorded_failures_replay_within_a_tenth(self):
        limits = ["--worst", "10", "--worst-with-failures", "10", "--same-outcome"]
        done = self.check(LOGS / "five-stage", *limits)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_every_shape_predicts_the_others(self):
        done = self.check(LOGS / "what-if")
        self.assertIn("48 predictions", done.stdout)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_a_log_is_enlarged_with_jobs_of_its_own(self):
        # The log is under 50 kB and has 6 tasks, so 5 MB hold it more than a hundred times.
        output = self.check("--speed", PLAIN, "--megabytes", "5").stdout
        self.assertGreater(int(re.search(r"(\d+) tasks", output)[1]), 600)

    def test_a_missed_limit_fails_the_check(self):
        self.assertEqual(self.check(LOGS / "five-stage", "--median", "0").returncode, 1)
