"""Each example meets its `expect` block and still gives its recorded trace."""

import unittest

from support import ROOT, ProgramTest

SCENARIOS = sorted((ROOT / "scenarios").glob("*.json"))
TRACES = ROOT / "tests" / "traces"


class ExamplesTest(ProgramTest):
    def test_recorded_traces_verify(self):
        self.assertRegex(self.stagesim("verify", TRACES).stdout, r"\d+ passed, 0 failed")

    def test_each_example_has_an_expect_and_is_what_was_recorded(self):
        for scenario in SCENARIOS:
            with self.subTest(scenario.name):
                self.assertIn('"expect"', scenario.read_text())
                (trace,) = TRACES.glob(f"{scenario.stem}.jsonl*")
                self.stagesim("verify", trace, "--scenario", scenario)

    def test_examples_are_built_in(self):
        names = self.json("examples")["examples"]
        self.assertEqual(sorted(names), sorted(path.stem for path in SCENARIOS))
        self.assertEqual(len(self.stagesim("examples").stdout.splitlines()), len(names))
        crash = ROOT / "scenarios" / "executor-crash.json"
        self.assertEqual(self.stagesim("examples", "executor-crash").stdout, crash.read_text())
        self.assertEqual(self.json("run", "executor-crash"), self.json("run", crash))
        self.refused("examples", "five-stages", saying='did you mean "five-stage"?')

    def test_a_file_goes_before_the_example_of_its_name(self):
        self.write("five-stage", {"stages": [{"name": "only", "partitions": 3}]})
        self.assertEqual(self.json("run", "five-stage")["tasks"]["launched"], 3)


if __name__ == "__main__":
    unittest.main()
