import gzip
import json
import os
import re
import subprocess
import sys
import unittest
import zipfile

from support import PROGRAM, ROOT, ProgramTest

LOGS = ROOT / "tests" / "eventlog" / "logs"
FORMS = LOGS / "file-forms"
PLAIN = next((FORMS / "plain").iterdir())
CLEAN = LOGS / "five-stage" / "clean.zstd"
DYNAMIC = LOGS / "dynamic-allocation.zstd"


class ImportTest(ProgramTest):
    def scenario(self, *arguments, **options):
        return json.loads(self.stagesim("import", *arguments, "-o", "-", **options).stdout)

    def piped(self, path):
        """A pipe that holds the file."""
        cat = subprocess.Popen(["cat", path], stdout=subprocess.PIPE)
        self.addCleanup(cat.__exit__, None, None, None)
        return cat.stdout

    def zip(self, name, *paths):
        with zipfile.ZipFile(self.folder / name, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in paths:
                for file in [path, *path.glob("*")]:
                    archive.write(file, file.relative_to(path.parent))
        return self.folder / name

    def test_prints_both_durations_and_writes_what_it_replayed(self):
        text = self.stagesim("import", CLEAN, "-o", "app.json").stdout
        self.assertRegex(text, r"recorded +7\.921s")
        self.assertRegex(text, r"simulated +[78]\.\d+s +[+-]\d\.\d%")
        report = self.json("import", CLEAN)
        self.assertEqual(report["recorded"]["duration_ms"], 7921)
        run = self.json("run", "app.json")
        self.assertEqual(run["duration_ms"], report["simulated"]["duration_ms"])
        self.assertEqual(run["fingerprint"], self.json("run", CLEAN)["fingerprint"])

    def test_gzip_zips_and_pipes_give_the_plain_log(self):
        text = PLAIN.read_bytes()
        rolling = next((FORMS / "rolling-parts").iterdir())
        lz4 = next((FORMS / "lz4").iterdir())
        paths = [
            self.write("app.gz", gzip.compress(text)),
            self.write("members.gz", gzip.compress(text[:999]) + gzip.compress(text[999:])),
            self.zip("single.zip", lz4),
            self.zip("rolling.zip", rolling),
            next((FORMS / "zstd").iterdir()),
            lz4,
        ]
        expected = self.scenario(PLAIN)
        fingerprint = self.json("run", PLAIN)["fingerprint"]
        for path in paths:
            with self.subTest(path.name):
                self.assertEqual(self.scenario(path), expected)
                self.assertEqual(self.scenario("-", stdin=self.piped(path)), expected)
                run = self.json("run", "-", stdin=self.piped(path))
                self.assertEqual(run["fingerprint"], fingerprint)
        self.assertEqual(self.json("run", rolling)["fingerprint"], fingerprint)

    def test_a_torn_log_is_imported_and_said_to_be_incomplete(self):
        packed = gzip.compress(PLAIN.read_bytes())
        for path in [self.write("torn.gz", packed[:-200]), FORMS / "killed-plain"]:
            self.assertIn("incomplete", self.stagesim("import", path).stdout)
            self.assertIn("incomplete", self.stagesim("run", path).stderr)

    def test_bad_input_writes_nothing(self):
        packed = bytearray(gzip.compress(PLAIN.read_bytes()))
        packed[-6] ^= 1  # The checksum.
        head = b"".join(PLAIN.read_bytes().splitlines(keepends=True)[:4])
        cases = {
            self.write("notes.txt", "hello"): "not a Spark event log",
            self.write("idle", head): "no jobs",
            self.write("bad.gz", bytes(packed)): "corrupt gzip block",
            self.zip("two.zip", PLAIN, CLEAN): "holds 2 logs",
            self.folder / "absent": "No such file",
        }
        for path, cause in cases.items():
            self.refused("import", path, "-o", "app.json", saying=[path.name, cause])
        self.assertNotIn("app.json", self.files())

    def test_never_overwrites_the_log(self):
        path = self.write("app", PLAIN.read_bytes())
        self.refused("import", path, "-o", path)
        self.assertEqual(path.read_bytes(), PLAIN.read_bytes())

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

    def test_memory_follows_tasks_and_not_bytes(self):
        lines = PLAIN.read_bytes().splitlines(keepends=True)
        plan = b'{"Event":"org.apache.spark.sql.Plan","text":"' + b"x" * 1_000_000 + b'"}\n'

        def peak_kilobytes(plans):
            process = self.start("import", "-", stdin=subprocess.PIPE, encoding=None)
            process.stdin.writelines([lines[0], *[plan] * plans, *lines[1:]])
            process.stdin.close()
            _, status, usage = os.wait4(process.pid, 0)
            self.assertEqual(status, 0)
            return usage.ru_maxrss

        self.assertLess(peak_kilobytes(100), peak_kilobytes(1) * 1.5)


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
