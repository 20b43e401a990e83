"""`stagesim report` and `stagesim export`. tests/browser tests the pages themselves."""

import json
import re
from collections import Counter, defaultdict

from support import FIVE_STAGE, ROOT, ProgramTest, two_stages
from test_explain import CRASH, HOSTILE

VIEWS = [["report"], *(["export", "--format", name] for name in ["perfetto", "eventlog", "dot"])]


class ViewTest(ProgramTest):
    def view(self, command, scenario):
        return self.stagesim(*command, scenario, "-o", "-").stdout

    def export(self, name, scenario):
        return self.view(["export", "--format", name], scenario)

    def hostile(self):
        return self.write(
            "s.json", {"name": HOSTILE, "stages": [{"name": HOSTILE, "partitions": 1}]}
        )


class EveryViewTest(ViewTest):
    def test_a_trace_gives_the_same_bytes_as_its_scenario(self):
        self.stagesim("run", CRASH, "--trace", "crash.jsonl.zst")
        for command in VIEWS:
            with self.subTest(command):
                self.assertEqual(self.view(command, "crash.jsonl.zst"), self.view(command, CRASH))

    def test_a_damaged_trace_leaves_the_old_output(self):
        self.stagesim("run", CRASH, "--trace", "crash.jsonl")
        self.write("crash.jsonl", (self.folder / "crash.jsonl").read_bytes()[:-500])
        output = self.write("output", "old")
        for command in VIEWS:
            with self.subTest(command):
                self.refused(*command, "crash.jsonl", "-o", output, saying="crash.jsonl")
                self.assertEqual(output.read_text(), "old")
                self.assertEqual(self.files(), ["crash.jsonl", "output"])

    def test_bad_usage_is_refused(self):
        path = self.write("s.json", two_stages())
        self.refused("report", path, saying="--output")
        self.refused("report", path, "-o", path, saying="s.json")
        self.refused("report", path, "-o", "absent/page.html", saying="absent/page.html")
        self.refused("export", path, "--format", "perfeto", "-o", "x", saying='"perfetto"?')


class ReportTest(ViewTest):
    def test_the_page_refers_to_no_other_file(self):
        page = self.view(["report"], FIVE_STAGE)
        self.assertEqual(re.findall(r'(?:src|href)="([^"]*)"', page), ["data:,"])
        self.assertNotRegex(page, r"(?m)^(import|export) ")

    def test_a_hostile_name_stays_inside_the_data(self):
        page = self.view(["report"], self.hostile())
        self.assertNotIn("<img", page)
        data = re.search(r'<script id="data" type="application/json">(.*?)</script>', page)
        self.assertEqual(json.loads(data[1])["stageNames"], [HOSTILE])


class PerfettoTest(ViewTest):
    def test_tasks_are_slices_and_messages_are_flows(self):
        events = json.loads(self.export("perfetto", FIVE_STAGE))["traceEvents"]
        tasks = Counter(event["name"] for event in events if event.get("cat") == "task")
        self.assertEqual(tasks, {f"stage{stage}": 4 for stage in range(5)})
        starts = {event["id"]: event for event in events if event["ph"] == "s"}
        ends = {event["id"]: event for event in events if event["ph"] == "f"}
        self.assertEqual(starts.keys(), ends.keys())
        self.assertEqual(sum(start["name"] == "LaunchTask" for start in starts.values()), 20)
        for message, start in starts.items():
            self.assertEqual(ends[message]["ts"] - start["ts"], 1000)
            self.assertNotEqual(ends[message]["pid"], start["pid"])

    def test_slices_of_a_track_nest_as_perfetto_requires(self):
        for scenario in sorted((ROOT / "scenarios").glob("*.json")):
            tracks = defaultdict(list)
            for event in json.loads(self.export("perfetto", scenario))["traceEvents"]:
                if event["ph"] == "X":
                    self.assertGreaterEqual(event["dur"], 0)
                    tracks[event["tid"]].append((event["ts"], -event["dur"]))
            for slices in tracks.values():
                open_until = []
                for start, minus_length in sorted(slices):
                    open_until = [end for end in open_until if end > start]
                    open_until.append(start - minus_length)
                    self.assertEqual(open_until[-1], min(open_until), scenario)

    def test_a_hostile_name_stays_text(self):
        events = json.loads(self.export("perfetto", self.hostile()))["traceEvents"]
        self.assertEqual([e["name"] for e in events if e.get("cat") == "task"], [HOSTILE])


class DotTest(ViewTest):
    def test_each_parent_is_an_edge(self):
        edges = re.findall(r'"stage(\d)" -> "stage(\d)"', self.export("dot", FIVE_STAGE))
        self.assertEqual(sorted(edges), [("0", "4"), ("1", "3"), ("2", "3"), ("3", "4")])

    def test_a_hostile_name_stays_text(self):
        label = (
            r'label="</script><img src=x> \"q\" \\N &amp;lt;\\n\\x1b[31m\\u009b数据\n1 partition'
        )
        self.assertIn(label, self.export("dot", self.hostile()))


class EventLogTest(ViewTest):
    def test_a_folder_gets_a_file_named_after_the_application(self):
        self.stagesim("export", CRASH, "--format", "eventlog", "-o", "logs/")
        (log,) = (self.folder / "logs").iterdir()
        events = [json.loads(line) for line in log.read_text().splitlines()]
        self.assertEqual([event["App ID"] for event in events if "App ID" in event], [log.name])

        summary = self.json("run", CRASH)
        ends = [event["Task End Reason"] for event in events if "Task End Reason" in event]
        reasons = Counter(end["Reason"] for end in ends)
        self.assertEqual(reasons["Success"], summary["tasks"]["succeeded"])
        self.assertEqual(reasons["FetchFailed"], summary["fetch_failures"])

    def test_a_name_that_spark_would_refuse_is_pointed_out(self):
        result = self.stagesim("export", CRASH, "--format", "eventlog", "-o", "log.json")
        self.assertIn('".json" for a codec', result.stderr)

    def test_a_hostile_name_stays_text(self):
        events = [
            json.loads(line) for line in self.export("eventlog", self.hostile()).split("\n")[:-1]
        ]
        stages = [event["Stage Info"] for event in events if "Stage Info" in event]
        self.assertEqual([stage["Stage Name"] for stage in stages], [HOSTILE, HOSTILE])
        self.assertEqual(json.loads(stages[0]["RDD Info"][0]["Scope"])["name"], HOSTILE)

    def test_importing_it_gives_back_the_graph_and_the_duration(self):
        def graph(path):
            stages = json.loads(path.read_text())["stages"]
            return {
                s["name"]: (s.get("partitions", 1), sorted(s.get("parents", []))) for s in stages
            }

        skewed = two_stages()
        skewed["stages"][0].update(partitions=40, duration={"uniform": ["100ms", "2s"]})
        skewed["stages"][0]["output_bytes"] = "64m"
        # Every reducer prefers the one host with input, and some wait for it in vain.
        local = two_stages()
        local["stages"][0].update(partitions=1)
        local["stages"][1].update(partitions=8, duration="2s")
        for scenario in [
            FIVE_STAGE,
            self.write("skewed.json", skewed),
            self.write("local.json", local),
        ]:
            with self.subTest(scenario.name):
                self.stagesim("export", scenario, "--format", "eventlog", "-o", "log")
                again = self.folder / f"again-{scenario.name}"
                self.stagesim("import", "log", "-o", again)
                self.assertEqual(graph(again), graph(scenario))
                # A log's times are whole milliseconds.
                before, after = (
                    self.json("run", path)["duration_ms"] for path in [scenario, again]
                )
                self.assertAlmostEqual(after, before, delta=max(1, before / 1000))
