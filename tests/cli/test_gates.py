"""expect and --require: a check that a CI job relies on never passes unseen."""

import json

from support import ProgramTest, two_stages

# One task of a second, with no time for messages. Its host costs 1 a second.
ONE_SECOND = {
    "cluster": {"executors": 1, "cores": 1, "price_per_host_hour": 3600},
    "network": {"latency": "0s"},
    "stages": [{"name": "only", "partitions": 1, "duration": "1s"}],
}
FAILS = ["--conf=spark.task.maxFailures=1", '--fault={"kind": "fail_task"}']
FLAKY = [
    "--conf=spark.task.maxFailures=1",
    '--fault={"name": "flake", "kind": "fail_task", "probability": 0.3}',
]
HANGS = ['--fault={"kind": "drop_message", "message": "LaunchTask", "times": 1}']


def require(*rules):
    return [f"--require={rule}" for rule in rules]


class ExpectTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("s.json", two_stages(expect={"stage_attempts": 99}))

    def test_a_dropped_expect_is_told(self):
        self.write("patch.json", {})
        self.write("empty.conf", "")
        self.stagesim("run", "s.json", "--trace=t.jsonl", status=1)
        for option in ["--seed=2", "--num-executors=3", "--patch=patch.json", *FAILS]:
            self.assertIn('"expect" is not applied', self.stagesim("run", "s.json", option).stderr)
        for words in [
            ("verify", "t.jsonl", "--properties-file=empty.conf"),
            ("explore", "s.json", "--seed=2", "--runs=1"),
            ("sweep", "s.json", "--seed=2", "--runs=1"),
        ]:
            self.assertIn('"expect"', self.stagesim(*words).stderr)
        self.assertEqual(self.stagesim("run", self.write("p", two_stages()), "--seed=2").stderr, "")

    def test_an_expect_from_the_command_line_is_applied(self):
        self.write("patch.json", {"expect": {"outcome": "succeeded"}})
        for option in ["--set=expect.outcome=succeeded", "--patch=patch.json"]:
            self.stagesim("run", "s.json", "--num-executors=3", option)
            (unmet,) = self.json("run", "s.json", *FAILS, option, status=1)["unmet_expectations"]
            self.assertIn("should be succeeded", unmet)
        self.refused("sweep", "s.json", "--set=expect.outcome=failed", saying="--require")

    def test_setting_only_the_expect_adds_to_it(self):
        result = self.json("run", "s.json", "--set=expect.outcome=failed", status=1)
        self.assertEqual(len(result["unmet_expectations"]), 2)
        self.stagesim("run", "s.json", "--set=expect=null")


class RequireTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("s.json", ONE_SECOND)

    def findings(self, command, *arguments, status=1):
        result = self.json(command, "s.json", *arguments, status=status)
        checks = (result["points"][-1] if command == "sweep" else result)["requirements"]
        return [check["finding"] for check in checks]

    def test_rules_that_hold(self):
        rules = require(
            *("duration<2m", "duration <= 1s", "duration>=1000ms", "duration=1s", "cost<3"),
            *("outcome=succeeded", "outcome!=hung", "tasks_failed==0", "wasted<0.5%"),
        )
        self.assertEqual(self.stagesim("run", "s.json", *rules).stdout.count("require met"), 9)
        rules += require("failed<1%", "succeeded>=100%", "p95<45m", "in_time>0.9")
        self.stagesim("sweep", "s.json", "--runs=5", "--deadline=1s", *rules)

    def test_a_miss_says_by_how_much(self):
        rules = require(
            "duration<750ms", "duration>3s", "duration<1s", "cost<0.75", "outcome=failed"
        )
        self.assertEqual(
            self.findings("run", *rules),
            [
                "it is 1s, 250ms over",
                "it is 1s, 2s under",
                "it is 1s, which is the bound itself",
                "it is 1, 0.2500 over",
                "it is succeeded",
            ],
        )
        done = self.stagesim("run", "s.json", *rules, "--trace=t.jsonl", status=1)
        for stream in (done.stdout, done.stderr):
            self.assertIn("require failed: duration<750ms: it is 1s, 250ms over", stream)
        self.stagesim("verify", "t.jsonl")

    def test_a_run_that_fails_early_is_neither_fast_nor_cheap(self):
        for command in ["run", "sweep"]:
            for rule in ["duration<2m", "cost<3"]:
                self.findings(command, *FAILS, *require(rule))
        self.assertEqual(self.findings("sweep", *FAILS, *require("p95<2m")), ["no run succeeded"])
        self.findings("run", *FAILS, *require("outcome=failed", "duration<2m"), status=0)

    def test_runs_that_hang_close_a_gate_against_failures(self):
        (finding,) = self.findings("sweep", *HANGS, "--runs=10", *require("failed<1%"))
        self.assertIn("10 of them hung", finding)

    def test_a_rate_is_judged_by_its_estimate_and_told_with_its_interval(self):
        sweep = (*FLAKY, "--runs=100")
        (point,) = self.json("sweep", "s.json", *sweep)["points"]
        failed, (low, high) = point["failed"], point["failure_rate_interval"]
        self.findings("sweep", *sweep, *require(f"failed<={failed}%"), status=0)
        rate, each = self.findings("sweep", *sweep, *require("failed<1%", "outcome=succeeded"))
        self.assertIn(f"{low:.1%} to {high:.1%}), {failed - 1}.0 points over", rate)
        self.assertIn(f"missed in {failed} of 100 runs", each)

    def test_a_percentile_that_the_runs_cannot_bound_is_open(self):
        (point,) = self.json("sweep", "s.json", "--runs=100")["points"]
        self.assertEqual(point["p99_ms_interval"], [1000, None])
        self.assertEqual(point["p95_ms_interval"], [1000, 1000])
        (finding,) = self.findings("sweep", "--runs=100", *require("p99<900ms"))
        self.assertIn("interval 1s to open), 100ms over", finding)

    def test_every_point_must_pass_in_a_sweep_and_in_its_merge(self):
        vary = "--vary=stages.only.duration=3s,1s"
        rule = require("median<2s")
        done = self.stagesim("sweep", "s.json", vary, "--runs=3", "--csv=r.csv", *rule, status=1)
        self.assertIn("require failed: median<2s at stages.only.duration=3s", done.stdout)
        self.assertIn("require met: median<2s at stages.only.duration=1s", done.stdout)
        self.assertEqual(self.stagesim("merge", "r.csv", *rule, status=1).stderr, done.stderr)

    def test_a_rule_that_cannot_be_judged_is_refused_before_any_work(self):
        unpriced = "--set=cluster.price_per_host_hour=null"
        for command, rule, saying in [
            ("run", "duration", "in quotes"),
            ("run", "duraton<2m", 'did you mean "duration"'),
            ("run", "duration<120", "unit"),
            ("run", "outcome=succeded", 'did you mean "succeeded"'),
            ("run", "outcome<failed", "takes ="),
            ("run", "p95<2m", "use sweep"),
            ("run", "cost<3", "no price"),
            ("sweep", "cost<3", "no price"),
            ("sweep", "failed<5", "such as 5%"),
            ("sweep", "failed<nan%", "must be a number"),
            ("sweep", "in_time>90%", "--deadline"),
        ]:
            output = "--trace=out" if command == "run" else "--csv=out"
            self.refused(command, "s.json", unpriced, output, *require(rule), saying=[rule, saying])
        self.assertEqual(self.files(), ["s.json"])


class UpdateTest(ProgramTest):
    def test_a_trace_keeps_its_expect(self):
        self.write("s.json", two_stages(expect={"outcome": "succeeded"}))
        self.stagesim("run", "s.json", "--trace=t.jsonl")

        def header():
            return json.loads((self.folder / "t.jsonl").read_text().splitlines()[0])

        self.stagesim("verify", "t.jsonl", "--update", "--seed=9")
        self.assertEqual(header()["seed"], 9)
        self.assertEqual(header()["scenario"]["expect"], {"outcome": "succeeded"})
        refusal = self.stagesim("verify", "t.jsonl", "--update", *FAILS, status=1).stdout
        self.assertIn("--set expect=null", refusal)
        self.stagesim("verify", "t.jsonl", "--update", *FAILS, "--set=expect=null")
        self.assertNotIn("expect", header()["scenario"])
