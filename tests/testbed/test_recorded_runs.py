"""Holds stagesim to the runs of real Spark in runs/. tools/testbed/compare.py prints the table."""

import csv
import unittest

import compare
from recording import Recording


class RecordedRunsTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.runs = compare.compare_folders([compare.RUNS])

    def test_only_runs_with_a_cache_are_left_out(self):
        logs = {f"{log.parent.name}/{log.stem}" for log in compare.RUNS.glob("*/*.zstd")}
        self.assertEqual(set(self.runs), {name for name in logs if not name.startswith("cached-")})

    def test_the_usual_seed_takes_the_course_that_spark_took(self):
        for name, run in self.runs.items():
            with self.subTest(name):
                self.assertEqual(run.usual, run.real.course)

    def test_durations_are_within_4_percent_on_average(self):
        self.assertLessEqual(compare.mean_error(self.runs), 0.04, compare.report(self.runs))

    # Not yet so: docs/testbed.md lists the runs that miss, and why.
    @unittest.expectedFailure
    def test_nine_durations_of_ten_are_within_8_percent(self):
        close = [name for name, run in self.runs.items() if abs(run.duration_error) <= 0.08]
        self.assertGreaterEqual(10 * len(close), 9 * len(self.runs), compare.report(self.runs))

    def test_no_other_case_than_the_known_ones_is_off_by_over_8_percent(self):
        far = {name for name, run in self.runs.items() if abs(run.duration_error) > 0.08}
        self.assertLessEqual(
            {name.split("/")[0] for name in far},
            {"crash-burst", "dynamic", "decommission-repeated", "decommission-excused"},
        )

    def test_the_logs_are_read_as_they_were_measured(self):
        rows = list(csv.DictReader((compare.RUNS / "measured.csv").read_text().splitlines()))
        self.assertEqual(len(rows), len(list(compare.RUNS.glob("*/*.zstd"))))
        for row in rows:
            with self.subTest(row["file"]):
                result = Recording.read(compare.RUNS / row["file"]).result()
                figures = {**vars(result), **result.course._asdict()}
                del figures["course"]
                self.assertEqual(
                    {key: str(value) for key, value in figures.items()},
                    {key: row[key] for key in figures},
                )


class TaskTimesTest(unittest.TestCase):
    def test_a_pause_is_no_part_of_a_tasks_own_time(self):
        # Reducers sleep for 2 to 3 s, and the pause held some of them up for as much as 5 s.
        recording = Recording.read(compare.RUNS / "pause-short/1.zstd")
        held_ms = [
            end["Task Info"]["Finish Time"] - end["Task Info"]["Launch Time"]
            for end in recording.events["TaskEnd"]
        ]
        own_ms = recording.task_times_ms([])["reduce"].values()
        self.assertGreater(max(held_ms), 7000)
        self.assertTrue(all(1900 < ms < 3500 for ms in own_ms), own_ms)

    def test_a_slowdown_is_no_part_of_it_either(self):
        # The task slept for 1.7 times 18 s.
        recording = Recording.read(compare.RUNS / "dynamic-decommission-rerun/1.zstd")
        fault = {"kind": "slow_task", "stage": "map", "partition": 1, "attempt": 0, "factor": 1.7}
        self.assertAlmostEqual(recording.task_times_ms([fault])["map"][1], 18_000, delta=1000)
