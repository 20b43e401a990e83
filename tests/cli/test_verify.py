"""stagesim verify and stagesim diff."""

import json

from support import ProgramTest, two_stages

SLOWER = ["--set", "stages.reduce.duration=60ms"]


class RecordedTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("s.json", two_stages())
        self.stagesim("run", "s.json", "--trace", "t.jsonl")
        self.text = (self.folder / "t.jsonl").read_text()
        self.lines = self.text.splitlines(keepends=True)


class VerifyTest(RecordedTest):
    def test_a_trace_verifies_from_a_file_or_a_pipe(self):
        self.assertIn(f"{len(self.lines) - 1} events", self.stagesim("verify", "t.jsonl").stdout)
        self.stagesim("verify", "-", input=self.text)
        self.refused("verify", "-", "--update", input=self.text, saying="only a file")

    def test_a_reformatted_trace_verifies(self):
        lines = [json.dumps(json.loads(line), sort_keys=True) for line in self.lines]
        self.stagesim("verify", self.write("r.txt", "\ufeff" + "\r\n".join(lines)))

    def test_a_lost_line_is_the_first_difference(self):
        self.write("t.jsonl", "".join(self.lines[:20] + self.lines[21:]))
        shown = self.stagesim("verify", "t.jsonl", status=1).stdout
        self.assertIn("event 19 (line 21)", shown)
        self.assertIn(f"+  {self.lines[20]}", shown)
        difference = self.json("verify", "t.jsonl", status=1)["traces"][0]["difference"]
        self.assertEqual(difference["rerun"]["record"], json.loads(self.lines[20]))

    def test_a_damaged_trace_is_bad_input(self):
        self.refused("verify", self.write("cut", "".join(self.lines[:30])), saying="cut:30: ")
        self.refused("verify", "s.json", saying="s.json: not a trace")

    def test_a_cut_or_doubled_trace_is_not_updated(self):
        for text in [
            self.text[:-5],
            "".join(self.lines[:30]),
            self.text * 2,
            self.text + self.lines[-1],
        ]:
            for options in [[], SLOWER]:
                self.refused("verify", self.write("bad", text), "--update", *options, saying="bad:")
                self.assertEqual((self.folder / "bad").read_text(), text)

    def test_a_folder_goes_on_after_a_damaged_trace(self):
        self.write("all/a.jsonl", "")
        self.write("all/deep/b.trace", self.text)
        self.write("all/README.md", "Not a trace.")
        result = self.stagesim("verify", "all", status=2)
        self.assertIn("a.jsonl", result.stderr)
        self.assertIn("1 passed, 1 failed", result.stdout)
        (self.folder / "none").mkdir()
        self.refused("verify", "none", saying="holds no trace")

    def test_a_changed_scenario_and_a_narrowed_comparison(self):
        self.write("s.json", two_stages(network={"latency": "2ms"}))
        rerun = ["verify", "t.jsonl", "--scenario", "s.json"]
        self.stagesim(*rerun, status=1)
        self.stagesim(*rerun, "--events", "stage_*, job_*", "--ignore-times")
        self.refused(*rerun, "--events", "stages_*", saying="stages_*")
        self.stagesim("verify", "t.jsonl", *SLOWER, status=1)

    def test_another_seed_is_pointed_out(self):
        self.write("s.json", two_stages(network={"latency": {"uniform": ["1ms", "5ms"]}}))
        self.stagesim("run", "s.json", "--seed", 7, "--trace", "t.jsonl")
        rerun = ["verify", "t.jsonl", "--scenario", "s.json"]
        self.assertIn("--seed 7", self.stagesim(*rerun, status=1).stdout)
        self.stagesim(*rerun, "--seed", 7)

    def test_the_recorded_expect_is_checked(self):
        self.write("s.json", two_stages(expect={"stage_attempts": 3}))
        self.stagesim("run", "s.json", "--trace", "t.jsonl", status=1)
        self.assertIn("stage_attempts is 2", self.stagesim("verify", "t.jsonl", status=1).stdout)

    def test_update(self):
        update = ["verify", "t.jsonl", "--scenario", "s.json", "--update"]
        self.write("s.json", two_stages(network={"latency": "2ms"}, expect={"outcome": "hung"}))
        self.assertIn("not updated", self.stagesim(*update, status=1).stdout)
        self.assertEqual((self.folder / "t.jsonl").read_text(), self.text)

        self.write("s.json", two_stages(network={"latency": "2ms"}))
        self.refused(*update, self.write("u.jsonl", self.text), saying="name one")
        self.stagesim(*update)
        fresh = self.stagesim("run", "s.json", "--trace", "-").stdout
        self.assertEqual((self.folder / "t.jsonl").read_text(), fresh)
        self.assertEqual(self.files(), ["s.json", "t.jsonl", "u.jsonl"])


class DiffTest(RecordedTest):
    def test_equal_events_agree_whatever_the_header_says(self):
        self.stagesim("run", "s.json", "--set", "name=other", "--trace", "u.zst")
        self.assertTrue(self.json("diff", "t.jsonl", "u.zst")["same"])
        self.stagesim("diff", "-", "u.zst", input=self.text)

    def test_the_changed_stage_is_named(self):
        self.stagesim("run", "s.json", *SLOWER, "--trace", "u.jsonl")
        shown = self.stagesim("diff", "t.jsonl", "u.jsonl", status=1).stdout
        self.assertRegex(shown, r"\nreduce .* 54.\d+ms -> 64.\d+ms")
        (stage,) = self.json("diff", "t.jsonl", "u.jsonl", status=1)["stages"]
        self.assertAlmostEqual(stage["right"]["running_ms"] - stage["left"]["running_ms"], 10)
        self.stagesim("diff", "t.jsonl", "u.jsonl", "--ignore-times")

    def test_a_cut_trace_on_either_side_is_bad_input(self):
        self.write("cut", self.text[:-5])
        self.refused("diff", "cut", "t.jsonl", saying="cut short")
        self.refused("diff", "t.jsonl", "cut", saying="cut short")
