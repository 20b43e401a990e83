"""What users stored with a released version opens with every command that takes it."""

import hashlib
import json
import shutil

from support import ROOT, ProgramTest

RELEASES = sorted(path for path in (ROOT / "tests" / "released").iterdir() if path.is_dir())
SHARDS = ["1-of-3.csv", "2-of-3.csv", "3-of-3.csv.zst"]
SWEEP = [
    *("sweep", "five-stage", "--runs", 6),
    *("--fault", json.dumps({"name": "flake", "kind": "fail_task", "probability": 0.1})),
    *("--vary", "spark.task.maxFailures=1,4", "--vary", "cluster.cores=1,2"),
]


def stored(kind):
    return [path for release in RELEASES for path in sorted((release / kind).iterdir())]


class ReleasedTest(ProgramTest):
    def test_the_files_are_as_they_were_stored(self):
        for release in RELEASES:
            lines = (release / "SHA256SUMS").read_text().splitlines()
            sums = dict(line.split()[::-1] for line in lines)
            found = {
                f"./{path.relative_to(release)}": hashlib.sha256(path.read_bytes()).hexdigest()
                for path in release.glob("*/*")
            }
            self.assertEqual(found, sums)

    def test_scenarios_and_traces_open_with_every_command(self):
        for path in stored("scenarios") + stored("traces"):
            with self.subTest(path.name):
                run = self.json("run", path, "--check", "--trace", "new.jsonl")
                self.stagesim("verify", "new.jsonl", "--scenario", path)
                self.assertTrue(self.stagesim("explain", path).stdout)
                self.stagesim("report", path, "-o", "page.html")
                for kind in ("perfetto", "eventlog", "dot"):
                    self.stagesim("export", path, "--format", kind, "-o", kind)
                (point,) = self.json("sweep", path, "--runs", 1)["points"]
                self.assertEqual(point[run["outcome"]], 1)
                self.assertEqual(self.json("advise", path, "--runs", 2)["baseline"]["runs"], 2)
                search = self.json("explore", path, "--runs", 2, "--find", "invariant")
                self.assertFalse(search["found"])

    def test_traces_verify_whole(self):
        for path in stored("traces"):
            with self.subTest(path.name):
                (verified,) = self.json("verify", path)["traces"]
                self.assertEqual(self.json("diff", path, path)["events"], verified["events"])
                copy = shutil.copy(path, self.folder)
                self.stagesim("verify", copy, "--update")
                self.assertTrue(self.json("diff", path, copy)["same"])

    def test_shards_merge_to_the_whole(self):
        for release in RELEASES:
            shards = [release / "shards" / name for name in SHARDS]
            whole = release / "shards" / "whole.csv"
            merged = self.json("merge", *shards, "--csv", "m.csv", "--report", "m.html")
            self.assertEqual((self.folder / "m.csv").read_bytes(), whole.read_bytes())
            self.assertEqual(merged, self.json("merge", whole))
            self.assertEqual([point["runs"] for point in merged["points"]], [6] * 4)

    def test_a_sweep_is_resumed_by_the_version_that_began_it(self):
        version = self.stagesim("--version").stdout.split()[1]
        for release in RELEASES:
            rows = (release / "shards" / "whole.csv").read_bytes()
            self.write("runs.csv.partial", rows[: len(rows) // 2])
            resume = (*SWEEP, "--csv", "runs.csv", "--resume")
            if release.name == version:
                self.stagesim(*resume)
                self.assertEqual((self.folder / "runs.csv").read_bytes(), rows)
            else:
                self.refused(*resume, saying="version of stagesim")
