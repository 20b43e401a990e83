"""sweep and merge: the same rows however they were made, and no loss on the way."""

import contextlib
import csv
import io
import itertools
import os
import pty
import select
import signal
import time

from support import TIMEOUT_S, ProgramTest, two_stages

FLAKY = two_stages(faults=[{"name": "flake", "kind": "fail_task", "probability": 0.3}])
SWEEP = ("sweep", "job.json", "--vary", "spark.task.maxFailures=1,3", "--runs", 20)


class FlakyJobTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("job.json", FLAKY)

    def read(self, name):
        return (self.folder / name).read_bytes()

    def rows(self, name):
        return list(csv.DictReader(io.StringIO(self.read(name).decode(), newline="")))


class SweepTest(FlakyJobTest):
    def test_each_row_replays(self):
        self.write("wide.json", {"cluster": {"executors": 3, "cores": 1}})
        options = ("--set", "cluster.cores=3", "--vary", "faults.flake.probability=0.1,0.6")
        variants = ("--variant", "plain=", "--variant", "wide=wide.json")
        self.stagesim("sweep", "job.json", *options, *variants, "--runs", 3, "--csv", "runs.csv")
        rows = self.rows("runs.csv")
        self.assertEqual([row["seed"] for row in rows], ["1", "2", "3"] * 4)
        for row in rows:
            point = ["--set", f"faults.flake.probability={row['faults.flake.probability']}"]
            point += ["--patch", "wide.json"] if row["variant"] == "wide" else []
            run = self.json("run", "job.json", *options[:2], *point, "--seed", row["seed"])
            self.assertEqual(run["fingerprint"], row["fingerprint"])
            self.assertEqual(run["outcome"], row["outcome"])
            self.assertEqual(run["duration_ms"], float(row["duration_ms"]))

    def test_the_statistics_are_those_of_the_rows(self):
        point = self.json(*SWEEP, "--csv", "runs.csv")["points"][1]
        rows = self.rows("runs.csv")[20:]
        good = sorted(float(row["duration_ms"]) for row in rows if row["outcome"] == "succeeded")
        self.assertEqual(point["values"], {"spark.task.maxFailures": "3"})
        self.assertEqual(point["failure_rate"], (20 - len(good)) / 20)
        self.assertEqual(point["median_ms"], good[(len(good) - 1) // 2])

    def test_threads_change_nothing(self):
        one = self.stagesim(*SWEEP, "--threads", 1, "--csv", "one.csv")
        two = self.stagesim(*SWEEP, "--threads", 2, "--csv", "-")
        self.assertEqual(two.stdout.encode(), self.read("one.csv"))
        self.assertEqual(two.stderr, one.stdout)

    def test_a_sweep_and_its_merge_write_a_report(self):
        self.stagesim(*SWEEP, "--csv", "runs.csv", "--report", "sweep.html")
        self.stagesim("merge", "runs.csv", "--report", "merge.html")
        for name in ("sweep.html", "merge.html"):
            self.assertIn(b"spark.task.maxFailures", self.read(name))

    def test_expect_is_not_applied(self):
        self.write("job.json", two_stages(expect={"outcome": "failed"}))
        self.assertEqual(self.json("sweep", "job.json", "--runs", 2)["points"][0]["succeeded"], 2)

    def test_a_variants_name_stays_text(self):
        name = '@SUM(1),"x"\n\x1b[31m'
        done = self.stagesim(*SWEEP, "--variant", f"{name}=", "--csv", "runs.csv")
        self.assertNotIn("\x1b", done.stdout)
        self.assertEqual(self.rows("runs.csv")[0]["variant"], f"'{name}")
        self.assertEqual(self.json("merge", "runs.csv")["points"][0]["values"]["variant"], name)

    def test_bad_usage_writes_nothing(self):
        for words, message in [
            (("--vary", "spark.executor.memory=1g,2g"), "no effect"),
            (("--vary", "cluster.core=1,2"), "cores"),
            (("--variant", "a=absent.json"), "absent.json"),
            (("--runs", 0), "--runs"),
            (("--shard", "3/2"), "--shard"),
            (("--deadline", 10), "--deadline"),
            (("--report", "absent/page.html"), "cannot write"),
            (("--report", "runs.csv"), "same file"),
        ]:
            self.refused("sweep", "job.json", *words, "--csv", "runs.csv", saying=message)
        self.refused(*SWEEP, "--resume", saying="--csv")
        self.refused(*SWEEP, "--csv", "job.json", saying="also an input")
        self.assertEqual(self.files(), ["job.json"])

    def test_a_terminal_gets_a_progress_bar(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.start("sweep", "job.json", "--runs", 10**9, stderr=theirs)
        os.close(theirs)
        shown = b""
        while b" of 1000000000 runs" not in shown:
            self.assertTrue(select.select([ours], [], [], TIMEOUT_S)[0], shown)
            shown += os.read(ours, 100)


class ResumeTest(FlakyJobTest):
    def interrupt(self, arguments, by):
        """Stops a sweep once it has kept a row. Returns its standard error."""
        process = self.start(*arguments)
        give_up = time.monotonic() + TIMEOUT_S
        while process.poll() is None and time.monotonic() < give_up:
            with contextlib.suppress(FileNotFoundError):
                if self.read("runs.csv.partial").count(b"\n") > 1:
                    break
            time.sleep(0.001)
        process.send_signal(by)
        message = process.communicate()[1]
        self.assertEqual(process.returncode, -by)
        return message

    def test_a_killed_sweep_is_finished_and_spares_the_old_file(self):
        sweep = ("sweep", "job.json", "--runs", 40000, "--csv", "runs.csv")
        expected = self.stagesim(*sweep).stdout
        rows = self.read("runs.csv")
        self.write("runs.csv", "last week's results\n")

        self.interrupt((*sweep, "--threads", 1), signal.SIGKILL)
        self.assertEqual(self.read("runs.csv"), b"last week's results\n")
        self.assertTrue(rows.startswith(self.read("runs.csv.partial")))

        self.assertEqual(self.stagesim(*sweep, "--resume").stdout, expected)
        self.assertEqual(self.read("runs.csv"), rows)
        self.assertEqual(self.files(), ["job.json", "runs.csv"])

    def test_ctrl_c_says_how_many_rows_are_kept(self):
        endless = ("sweep", "job.json", "--runs", 10**9, "--csv", "runs.csv")
        message = self.interrupt(endless, signal.SIGINT)
        self.assertIn(f" {len(self.rows('runs.csv.partial'))} of {10**9} rows", message)
        self.assertIn("--resume", message)

    def test_two_sweeps_cannot_share_a_file(self):
        self.start("sweep", "job.json", "--runs", 10**9, "--threads", 1, "--csv", "runs.csv")
        give_up = time.monotonic() + TIMEOUT_S
        journal = self.folder / "runs.csv.partial"
        while not (journal.exists() and journal.stat().st_size) and time.monotonic() < give_up:
            time.sleep(0.001)
        self.refused(*SWEEP, "--csv", "runs.csv", saying="another sweep is writing")

    def test_another_sweeps_file_is_refused_and_kept(self):
        self.stagesim(*SWEEP, "--csv", "runs.csv")
        rows = self.read("runs.csv")
        resume = (*SWEEP, "--csv", "runs.csv", "--resume")
        self.refused(*resume, "--seed", 2, saying="another sweep")
        self.refused(*resume, "--set", "cluster.cores=1", saying="another sweep")
        self.refused(*resume, "--shard", "1/2", saying="another shard")
        self.assertEqual(self.read("runs.csv"), rows)
        self.write("runs.csv", "name,age\nx,1\n")
        self.refused(*resume, saying="not a sweep's CSV")
        self.assertEqual(self.files(), ["job.json", "runs.csv"])

    def test_only_its_own_unfinished_rows_give_way_to_a_fresh_sweep(self):
        self.stagesim(*SWEEP, "--csv", "whole.csv")
        rows = self.read("whole.csv")[:900]
        for content, change in [
            (rows, ("--seed", 2)),
            (rows, ("--shard", "2/2")),
            (b"my notes", ()),
            (b"my notes", ("--resume",)),
        ]:
            self.write("runs.csv.partial", content)
            self.refused(*SWEEP, "--csv", "runs.csv", *change, saying="runs.csv.partial")
            self.assertEqual(self.read("runs.csv.partial"), content)
        self.write("runs.csv.partial", rows)
        self.stagesim(*SWEEP, "--csv", "runs.csv")
        self.assertEqual(self.read("runs.csv"), self.read("whole.csv"))


class MergeTest(FlakyJobTest):
    def setUp(self):
        super().setUp()
        for index, name in enumerate(["a.csv", "b.csv", "c.csv.zst"], 1):
            self.stagesim(*SWEEP, "--shard", f"{index}/3", "--csv", name)

    def test_shards_merge_to_the_whole(self):
        whole = self.json(*SWEEP, "--deadline", "300ms", "--csv", "whole.csv")
        # As an editor on Windows saves it.
        self.write("a.csv", b"\xef\xbb\xbf" + self.read("a.csv").strip().replace(b"\n", b"\r\n"))
        shards = ("c.csv.zst", "a.csv", "b.csv")
        self.assertEqual(
            self.json("merge", *shards, "--deadline", "300ms", "--csv", "m.csv"), whole
        )
        self.assertEqual(self.read("m.csv"), self.read("whole.csv"))

    def test_missing_repeated_and_mismatched_shards_are_refused(self):
        self.stagesim(*SWEEP, "--shard", "2/3", "--seed", 9, "--csv", "reseeded.csv")
        self.stagesim(*SWEEP, "--shard", "2/2", "--csv", "half.csv")
        self.write("torn.csv", self.read("b.csv")[:-9])
        for others, message in [
            ((), "shard 2/3 is missing"),
            (("torn.csv",), "shard 2/3 is missing or unfinished"),
            (("b.csv", "b.csv"), "repeated"),
            (("half.csv",), "repeated"),
            (("reseeded.csv",), "another sweep"),
            (("job.json",), "not a sweep's CSV"),
        ]:
            self.refused("merge", "a.csv", "c.csv.zst", *others, "--csv", "m.csv", saying=message)
        self.assertNotIn("m.csv", self.files())

    def test_any_altered_key_or_seed_is_refused(self):
        for runs in (1, 3):
            self.stagesim(*SWEEP[:-1], runs, "--vary", "cluster.cores=1,3", "--csv", "whole.csv")
            header, *rows = self.read("whole.csv").decode().splitlines()
            for row, column, value in itertools.product(range(len(rows)), range(3), "137"):
                cells = rows[row].split(",")
                if cells[column] == value:
                    continue
                cells[column] = value
                altered = [header, *rows[:row], ",".join(cells), *rows[row + 1 :]]
                with self.subTest(runs=runs, row=row, column=column, value=value):
                    self.refused("merge", self.write("x.csv", "\n".join(altered)), "--csv", "m.csv")
        self.assertNotIn("m.csv", self.files())
