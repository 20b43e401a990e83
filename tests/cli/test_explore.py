"""explore: a find is written as a scenario that replays."""

import json

from support import FIVE_STAGE, ProgramTest, two_stages


class ExploreTest(ProgramTest):
    def test_one_fault_breaks_a_stage_that_has_one_attempt(self):
        setting = ("--conf", "spark.stage.maxConsecutiveAttempts=1")
        result = self.json("explore", FIVE_STAGE, *setting, "-o", "found.json", status=1)
        self.assertEqual(result["find"]["breakage"], "failure")
        found = json.loads((self.folder / "found.json").read_text())
        self.assertEqual(len(found["faults"]), 1)
        self.assertEqual(found["faults"], result["find"]["faults"])
        self.assertEqual(self.json("run", "found.json")["outcome"], "failed")

    def test_a_job_that_survives_says_what_was_tried_and_writes_nothing(self):
        self.write("job.json", two_stages())
        done = self.stagesim("explore", "job.json", "--max-faults", 1, "-o", "found.json")
        self.assertRegex(done.stdout, r"survives any 1 fault: [\d,]+ placements tried")
        self.assertEqual(self.files(), ["job.json"])
        done = self.stagesim("explore", "job.json", "--max-faults", 1, "--runs", 10)
        self.assertIn("10 placements sampled", done.stdout)
        self.assertNotIn("any", done.stdout)

    def test_a_find_can_go_down_a_pipe(self):
        self.write("job.json", two_stages())
        found = self.stagesim("explore", "job.json", "--kinds", "drop_message", "-o", "-", status=1)
        self.assertEqual(self.json("run", "-", input=found.stdout)["outcome"], "hung")

    def test_bad_usage(self):
        self.write("job.json", two_stages())
        self.refused("explore", "job.json", "--kinds", "kill_hosts", saying='mean "kill_host"')
        self.refused("explore", "job.json", "--find", "deadline", saying="--deadline")
        self.refused("explore", "job.json", "--max-faults", 0, saying="--max-faults")
        self.refused("explore", "job.json", "-o", "job.json", saying="also an input")
