"""A run that one of stagesim's own limits ends is told apart from one that hangs."""

import csv

from support import ProgramTest

# Either task fits into the longest time that a run may take; the two in turn do not.
ENDLESS = {
    "cluster": {"executors": 1, "cores": 1},
    "stages": [{"name": "only", "partitions": 2, "duration": "3650d"}],
}
SWEEP = ("sweep", "s.json", "--runs=4", "--vary=stages.only.duration=1s,3650d")


class Stopped(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("s.json", ENDLESS)

    def test_the_summary_names_the_limit_and_no_rule_is_broken(self):
        summary = self.json("run", "s.json", "--check")
        self.assertEqual((summary["outcome"], summary["jobs"][0]["outcome"]), ("stopped",) * 2)
        self.assertIn("limit", summary["reason"])
        self.assertEqual(summary["violations"], [])
        for command in ["run", "explain"]:
            text = self.stagesim(command, "s.json").stdout
            self.assertIn("stagesim stops the run", text)
            self.assertIn(summary["reason"], text)
            self.assertNotRegex(text, r"\b(hung|hangs)\b")

    def test_its_trace_is_read_back(self):
        self.stagesim("run", "s.json", "--trace=t.jsonl")
        self.stagesim("verify", "t.jsonl")
        self.assertEqual(self.json("explain", "t.jsonl")["outcome"], "stopped")

    def test_expect_and_require_tell_it_from_a_hang(self):
        for outcome, status in [("stopped", 0), ("hung", 1)]:
            self.stagesim("run", "s.json", f"--set=expect.outcome={outcome}", status=status)
            self.stagesim("run", "s.json", f"--require=outcome={outcome}", status=status)

    def test_its_event_log_has_no_end(self):
        log = self.stagesim("export", "s.json", "--format=eventlog", "-o", "-").stdout
        self.assertIn("SparkListenerJobStart", log)
        self.assertNotIn("SparkListenerApplicationEnd", log)

    def test_a_sweep_counts_it_apart(self):
        points = self.json(*SWEEP, "--csv=runs.csv")["points"]
        keys = ["succeeded", "failed", "hung", "stopped", "stopped_rate"]
        counts = [[point[key] for key in keys] for point in points]
        self.assertEqual(counts, [[4, 0, 0, 0, 0], [0, 0, 0, 4, 1]])
        rows = csv.DictReader((self.folder / "runs.csv").read_text().splitlines())
        self.assertEqual([row["outcome"] for row in rows], ["succeeded"] * 4 + ["stopped"] * 4)
        self.assertEqual(self.json("merge", "runs.csv")["points"], points)

    def test_tables_have_its_column_only_if_there_is_one(self):
        for command in ["sweep", "advise"]:
            arguments = (command, "s.json", "--runs=4")
            self.assertRegex(self.stagesim(*arguments).stdout, r"failed .* stopped")
            brief = self.stagesim(*arguments, "--set=stages.only.duration=1s")
            self.assertNotIn("stopped", brief.stdout)

    def test_it_closes_a_gate_against_failures_but_not_one_against_hangs(self):
        self.stagesim(*SWEEP, "--require=hung<1%")
        self.stagesim(*SWEEP, "--require=stopped<1%", status=1)
        missed = self.stagesim(*SWEEP, "--require=failed<1%", status=1)
        self.assertIn("4 of them stopped", missed.stdout)

    def test_explore_does_not_take_it_for_a_find(self):
        self.write("s.json", {**ENDLESS, "expect": {"outcome": "succeeded"}})
        arguments = ("explore", "s.json", "--kinds=slow_executor", "--max-faults=1")
        search = self.json(*arguments)
        self.assertFalse(search["found"])
        self.assertGreater(search["stopped"], 0)
        self.assertEqual(search["stopped"], search["runs"])
        self.assertIn("Not judged", self.stagesim(*arguments).stdout)
