"""advise: what it prints can be pasted, and works."""

from support import ProgramTest, two_stages


class AdviseTest(ProgramTest):
    def test_the_printed_settings_save_the_job(self):
        fault = {"kind": "fail_task", "stage": "map", "partition": 0, "times": 5}
        self.write("job.json", two_stages(faults=[fault]))
        self.assertEqual(self.json("run", "job.json")["outcome"], "failed")
        text = self.stagesim("advise", "job.json", "--runs", 20).stdout
        pasted = text[text.index("--conf") :].replace("\\\n", "").split()
        self.assertEqual(self.json("run", "job.json", *pasted)["outcome"], "succeeded")

    def test_it_says_when_nothing_helps_and_what_was_not_tried(self):
        self.write("job.json", two_stages(conf={"spark.shuffle.service.enabled": True}))
        text = self.stagesim("advise", "job.json", "--runs", 20).stdout
        self.assertIn("No remedy helps", text)
        self.assertIn("Already on: shuffle service", text)
        self.assertNotIn("--conf", text)
        advice = self.json("advise", "job.json", "--runs", 20)
        self.assertIsNone(advice["recommended"])
        self.assertIn("decommissioning with migration", advice["cannot_apply"])
