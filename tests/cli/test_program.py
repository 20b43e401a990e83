"""What all commands share: help, usage errors, colour, and ending cleanly."""

import os
import pty
import re
import resource
import signal
import time
import unittest

from support import ROOT, TIMEOUT_S, ProgramTest, two_stages

LONG_RUN = {"cluster": {"executors": 100}, "stages": [{"name": "wide", "partitions": 2_000_000}]}


class UsageTest(ProgramTest):
    def commands(self):
        listing = self.stagesim("--help").stdout.split("Commands:")[1].split("Example:")[0]
        return re.findall(r"^  (\w+) ", listing, re.MULTILINE)

    def test_version(self):
        self.assertRegex(self.stagesim("--version").stdout, r"^stagesim \d+\.\d+\.\d+\n$")

    def test_no_command_is_bad_usage(self):
        self.refused(saying="Usage:")

    def test_each_command_has_an_example_and_is_in_the_manual(self):
        manual = (ROOT / "docs" / "cli.md").read_text()
        self.assertLessEqual({"run", "verify", "diff"}, set(self.commands()))
        for command in self.commands():
            text = self.stagesim(command, "--help").stdout
            self.assertIn(f"\n  stagesim {command} ", text.split("Example")[-1])
            self.assertEqual(text, self.stagesim("help", command).stdout)
            self.assertIn(f"`{command} ", manual)

    def test_the_manual_has_the_options_of_run_and_the_summary_fields(self):
        manual = (ROOT / "docs" / "cli.md").read_text()
        for option in re.findall(r"^  (--[\w-]+)", self.stagesim("run", "-h").stdout, re.MULTILINE):
            self.assertIn(f"`{option}", manual)
        summary = self.json("run", ROOT / "scenarios" / "task-abort.json")
        for field in [*summary, *summary["jobs"][0], *summary["stages"][0], *summary["cluster"]]:
            self.assertIn(f"`{field}`", manual)

    def test_bad_usage_names_the_mistake(self):
        self.write("s.json", two_stages())
        for arguments, saying in [
            (["verfy"], 'did you mean "verify"?'),
            (["s.json"], 'did you mean "run s.json"?'),
            (["run"], "run needs SCENARIO"),
            (["run", "s.json", "t.json"], '"t.json" is one too many'),
            (["run", "s.json", "--trcae=t"], 'did you mean "--trace"?'),
            (["run", "s.json", "-json"], 'did you mean "--json"?'),
            (["run", "s.json", "--trace"], "--trace"),
            (["run", "s.json", "--trace", "--check"], "--trace"),
            (["run", "s.json", "--trace", "a", "--trace", "b"], "more than once"),
            (["run", "s.json", "--seed", "-1"], "--seed -1"),
            (["run", "s.json", "--seed", "1" * 30], "--seed"),
            (["run", "s.json", "--executor-cores", "0"], "--executor-cores 0"),
            (["run", "s.json", "--set", "seed"], "KEY=VALUE"),
            (["run", "s.json", "--set", "cluster.coers=1"], 'did you mean "cores"?'),
            (["run", "s.json", "--conf", "cluster.cores=1"], "use --set"),
            (["run", "s.json", "--fault", "{"], "--fault"),
            (["run", "absent.json"], "absent.json: cannot read"),
        ]:
            with self.subTest(arguments):
                self.refused(*arguments, saying=saying)
        self.assertEqual(self.files(), ["s.json"])

    def test_colour_needs_a_terminal_and_no_no_color(self):
        def on_terminal(**variables):
            ours, theirs = pty.openpty()
            with open(ours, "rb", buffering=0) as screen, open(theirs, "wb") as terminal:
                environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
                self.stagesim("run", "s.json", stdout=terminal, env=environment)
                return screen.read(4096)

        self.write("s.json", two_stages())
        self.assertIn(b"\x1b[", on_terminal())
        self.assertNotIn(b"\x1b[", on_terminal(NO_COLOR="1"))
        self.assertNotIn("\x1b[", self.stagesim("run", "s.json").stdout)


class CleanEndTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("s.json", two_stages())
        self.kept = self.write("t.jsonl", "an earlier trace")

    def assert_nothing_lost(self):
        self.assertEqual(self.files(), ["s.json", "t.jsonl"])
        self.assertEqual(self.kept.read_text(), "an earlier trace")

    def test_an_output_may_not_be_an_input(self):
        before = (self.folder / "s.json").read_text()
        (self.folder / "link").symlink_to("s.json")
        for output in ["s.json", "./s.json", "link"]:
            self.refused("run", "s.json", "--trace", output, saying="also an input")
        self.refused(
            "run", "s.json", "--properties-file=t.jsonl", "--trace=t.jsonl", saying="also an input"
        )
        with open(self.folder / "s.json") as scenario:
            self.refused("run", "-", "--trace", "s.json", stdin=scenario, saying="also an input")
        self.assertEqual((self.folder / "s.json").read_text(), before)

    def test_bad_input_leaves_the_output_alone(self):
        self.refused("run", "s.json", "--set", "cluster.cores=x", "--trace", "t.jsonl")
        self.assert_nothing_lost()

    def test_a_disk_that_fills_up(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        self.refused(
            "run",
            "s.json",
            "--trace=t.jsonl",
            preexec_fn=limit_files,
            saying="t.jsonl: cannot write",
        )
        self.assert_nothing_lost()

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs /dev/full")
    def test_a_full_standard_output(self):
        with open("/dev/full", "w") as full:
            self.refused("run", "s.json", stdout=full, saying="standard output: cannot write")

    def test_a_closed_pipe_ends_the_run_quietly(self):
        self.write("s.json", LONG_RUN)
        process = self.start("run", "s.json", "--trace", "-")
        process.stdout.readline()
        process.stdout.close()
        self.assertEqual(process.wait(TIMEOUT_S), 2)
        self.assertEqual(process.stderr.read(), "")

    def test_an_interrupt_leaves_no_temporary_file(self):
        self.write("s.json", LONG_RUN)
        for number in [signal.SIGINT, signal.SIGTERM]:
            # A shell starts its background jobs with SIGINT ignored.
            process = self.start(
                "run",
                "s.json",
                "--trace=t.jsonl",
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
            while len(self.files()) == 2 and process.poll() is None:
                time.sleep(0.001)
            process.send_signal(number)
            self.assertEqual(process.wait(TIMEOUT_S), -number)
            self.assert_nothing_lost()
