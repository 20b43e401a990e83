"""stagesim run, and the options that change a scenario."""

import json

from support import ProgramTest, two_stages

ALWAYS_FAILS = {"kind": "fail_task", "stage": "map", "partition": 1, "times": 100}


class RunTest(ProgramTest):
    def summary(self, *arguments, **keys):
        return self.json("run", self.write("s.json", two_stages(**keys)), *arguments)

    def test_summary(self):
        summary = self.summary("--check")
        self.assertEqual(summary["outcome"], "succeeded")
        self.assertEqual(
            [summary["tasks"][key] for key in ["launched", "succeeded", "failed"]], [6, 6, 0]
        )
        self.assertEqual(
            [summary[key] for key in ["stage_attempts", "fetch_failures", "executors_lost"]],
            [2, 0, 0],
        )
        # Launch, 100 ms and report; then launch, a tracker round trip, 50 ms and report.
        self.assertAlmostEqual(summary["duration_ms"], 102 + 54, delta=0.5)
        self.assertRegex(summary["fingerprint"], "^[0-9a-f]{16}$")
        self.assertNotIn("reason", summary["jobs"][0])

    def test_a_failed_job_is_a_result_with_its_causes(self):
        jobs = [{"name": "first", "stage": "reduce"}, {"stage": "reduce", "after": "first"}]
        failed, skipped = self.summary(faults=[ALWAYS_FAILS], jobs=jobs)["jobs"]
        self.assertEqual((failed["outcome"], failed["reason"]), ("failed", "task_failures"))
        self.assertEqual(failed["causes"][-1]["event"], "fault_injected")
        self.assertEqual(skipped["outcome"], "skipped")
        self.assertIn("the fail_task fault strikes", self.stagesim("run", "s.json").stdout)

    def test_a_hang_has_its_reason(self):
        summary = self.summary(
            faults=[{"kind": "drop_message", "message": "LaunchTask", "times": 1}]
        )
        self.assertEqual((summary["outcome"], summary["jobs"][0]["outcome"]), ("hung", "hung"))
        self.assertIn("LaunchTask was dropped", summary["reason"])

    def test_expect_holds_only_for_the_scenario_as_written(self):
        self.write("s.json", two_stages(expect={"outcome": "failed"}))
        self.assertIn("should be failed", self.stagesim("run", "s.json", status=1).stdout)
        self.stagesim("run", "s.json", "--seed", 9, "--trace", "t.jsonl")
        header = json.loads((self.folder / "t.jsonl").read_text().splitlines()[0])
        self.assertEqual((header["seed"], header["scenario"]["seed"]), (9, 9))
        self.assertNotIn("expect", header["scenario"])

    def test_options_change_the_scenario(self):
        cluster = self.summary("--num-executors", 5, "--executor-cores", 3)["cluster"]
        self.assertEqual((cluster["executors"], cluster["cores"]), (5, 3))
        self.assertEqual(self.summary("--set", "stages.map.partitions=9")["tasks"]["launched"], 11)
        self.assertEqual(self.summary("--seed", 2**64 - 1)["seed"], 2**64 - 1)
        self.write("patch.json", {"name": "patched", "seed": 3})
        summary = self.summary("--seed", 4, "--patch", "patch.json")
        self.assertEqual((summary["name"], summary["seed"]), ("patched", 4))

    def test_conf_overrides_the_properties_file(self):
        self.write("defaults.conf", "# ours\nspark.task.maxFailures  2\n")
        arguments = ["--fault", json.dumps(ALWAYS_FAILS), "--properties-file", "defaults.conf"]
        self.assertEqual(self.summary(*arguments)["tasks"]["failed"], 2)
        overridden = self.summary("--conf", "spark.task.maxFailures=3", *arguments)
        self.assertEqual(overridden["tasks"]["failed"], 3)

    def test_unmodelled_settings_are_listed_once(self):
        self.write("s.json", two_stages(conf={"spark.ui.port": "4041"}))
        result = self.stagesim(
            "run", "s.json", "--conf=spark.ui.port=1", "--conf=spark.speculaton=true"
        )
        self.assertEqual(result.stderr.count("spark.ui.port"), 1)
        self.assertIn('did you mean "spark.speculation"?', result.stderr)
        self.assertNotIn("spark.ui.port", result.stdout)

    def test_a_trace_on_standard_output_sends_the_summary_to_standard_error(self):
        result = self.stagesim("run", "-", "--trace", "-", "--json", input=json.dumps(two_stages()))
        _, *events = map(json.loads, result.stdout.splitlines())
        self.assertEqual((events[0]["event"], events[-1]["event"]), ("run_started", "run_ended"))
        self.assertEqual(json.loads(result.stderr)["fingerprint"], self.summary()["fingerprint"])
        delivery = next(event for event in events if event["event"] == "message_delivered")
        sending = events[delivery["cause"]]
        self.assertEqual((sending["event"], sending["id"]), ("message_sent", delivery["id"]))

    def test_a_trace_can_be_run_as_a_scenario(self):
        recorded = self.summary("--trace", "t.zst", "--fault", json.dumps(ALWAYS_FAILS))
        self.assertEqual((self.folder / "t.zst").read_bytes()[:4], b"\x28\xb5\x2f\xfd")
        self.assertEqual(self.json("run", "t.zst"), recorded)
