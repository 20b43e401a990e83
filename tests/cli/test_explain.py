"""`stagesim explain`."""

import os
import pty
import re

from support import FIVE_STAGE, ROOT, ProgramTest, two_stages

CRASH = ROOT / "scenarios" / "executor-crash.json"
HOSTILE = '</script><img src=x> "q" \\N &lt;\n\x1b[31m\x9b数据'


class ExplainTest(ProgramTest):
    def explain(self, *arguments):
        return self.stagesim("explain", *arguments).stdout

    def assert_in_order(self, text, *patterns):
        at = 0
        for pattern in patterns:
            found = re.compile(pattern).search(text, at)
            self.assertIsNotNone(found, f"no {pattern!r} in:\n{text[at:]}")
            at = found.end()

    def test_five_stages_are_told_as_spark_runs_them(self):
        text = self.explain(FIVE_STAGE)
        self.assert_in_order(
            text,
            r"mapStatuses\(0\) = \[\. \. \. \.\] 0/4",
            r"stage0 is submitted.*no parents",
            r"stage3 waits for stage1 and stage2 +waitingStages = \{stage3\}",
            r"stage4 waits for stage0 and stage3 +waitingStages = \{stage3, stage4\}",
            r"mapStatuses\(0\) = \[0 \. \. \.\] 1/4",
            r"mapStatuses\(0\) = \[0 1 2 0\] 4/4",
            r"stage4 leaves waitingStages.* waitingStages = \{stage3\}",
            r"stage4 waits for stage3 ",
            r"stage3 is submitted.*parents are done",
            r"sends GetMapOutputStatuses",
            r"joins mapOutputRequests",
            r"dispatcher 0 takes",
            r"dispatcher 0 answers",
            r"caches the map statuses",
            r"job 0 succeeds",
        )
        self.assertLessEqual(len(text.splitlines()), 110)
        self.assertLessEqual(max(map(len, text.splitlines())), 100)

    def test_a_retry_is_told_from_a_resubmission(self):
        retried = self.explain(ROOT / "scenarios" / "task-retry.json")
        self.assertIn("task retry:", retried)
        self.assertNotIn("resubmission", retried)
        self.assert_in_order(
            self.explain(CRASH),
            r"kill_executor",
            r"the driver removes executor 1",
            r"mapStatuses\(1\) = \[0 \. 2 0\] 3/4",
            r"task retry:",
            r"failedStages = \{stage\d, stage3\}",
            r"stage resubmission: stage1 \(attempt 1\) is submitted with partition 1",
            r"stage resubmission: stage3",
        )

    def test_the_tutorial_quotes_what_is_printed(self):
        tutorial = (ROOT / "docs" / "tutorial.md").read_text()
        printed = self.explain(FIVE_STAGE) + self.explain(CRASH)
        _graph, *excerpts = re.findall(r"```text\n(.*?)```", tutorial, re.DOTALL)
        for line in "".join(excerpts).splitlines():
            time, words = line[:9], line[9:]
            self.assertIn(time, printed)
            self.assertIn(words, printed)

    def test_a_failure_ends_with_its_causes(self):
        text = self.explain(ROOT / "scenarios" / "task-abort.json")
        self.assert_in_order(
            text, "The run failed", "maxFailures", "fail_task fault", "job 0 fails"
        )

    def test_a_trace_gives_the_same_story(self):
        self.stagesim("run", CRASH, "--trace", "crash.jsonl")
        self.assertEqual(self.explain("crash.jsonl"), self.explain(CRASH))

    def test_a_big_run_is_summarised_and_keeps_its_fault(self):
        scenario = two_stages(faults=[{"kind": "kill_executor", "executor": "1", "at": "20s"}])
        scenario["stages"][0]["partitions"] = 3000
        path = self.write("big.json", scenario)
        text = self.explain(path)
        self.assertLess(len(text.splitlines()), 60)
        self.assert_in_order(text, "kills executor 1", "3000/3000", "This is a summary")
        self.assertIn("partition 2999", self.explain(path, "--all"))

        steps = self.json("explain", path, "--from", "1s", "--to", "1.2s")["steps"]
        self.assertEqual({step["t"] for step in steps}, {1_020_000, 1_122_000})

    def test_one_stage_can_be_followed(self):
        steps = self.json("explain", FIVE_STAGE, "--stage", "stage3")["steps"]
        text = "\n".join(step["text"] for step in steps)
        self.assertEqual(len(re.findall(r"\(stage3, partition \d\) is launched", text)), 4)
        self.assertIn("request for shuffle 1", text)
        self.assertNotIn("stage0", text)
        self.assertNotIn("request for shuffle 3", text)

    def test_bad_options_are_refused(self):
        self.refused("explain", FIVE_STAGE, "--stage", "stage_3", saying='did you mean "stage3"')
        self.refused("explain", FIVE_STAGE, "--from", "2s", "--to", "1s", saying=["2s", "1s"])
        self.refused("explain", FIVE_STAGE, "--from", "2", saying="--from")

    def test_a_hostile_name_stays_text(self):
        stages = [{"name": HOSTILE, "partitions": 1}]
        stages.append({"name": HOSTILE + "2", "partitions": 1, "parents": [HOSTILE]})
        faults = [{"kind": "fail_task", "stage": HOSTILE + "2", "times": 4}]
        path = self.write("s.json", {"name": HOSTILE, "stages": stages, "faults": faults})
        text = self.explain(path)
        self.assertNotRegex(text, "[\x00-\x09\x0b-\x1f\x7f-\x9f]")
        self.assertEqual(text.count("数据"), text.count(r"&lt;\n\x1b[31m\u009b数据"))
        self.assertIn(HOSTILE, self.json("explain", path)["steps"][0]["text"])

    def test_colour_is_for_a_terminal_without_no_color(self):
        def on_terminal(**variables):
            reader, writer = pty.openpty()
            self.addCleanup(os.close, reader)
            self.addCleanup(os.close, writer)
            self.start("explain", FIVE_STAGE, stdout=writer, env={"TERM": "xterm", **variables})
            return os.read(reader, 200)

        self.assertIn(b"\x1b[", on_terminal())
        self.assertNotIn(b"\x1b", on_terminal(NO_COLOR="1"))
        self.assertNotIn("\x1b", self.explain(FIVE_STAGE))
