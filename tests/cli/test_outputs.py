"""No command loses a file that it was not asked to replace."""

import json
import os
import shutil
import unittest

from support import PROGRAM, ROOT, ProgramTest, two_stages

FORMS = ROOT / "tests" / "eventlog" / "logs" / "file-forms"
NOBODY = 65534
WRITERS = [
    ("run", "--trace"),
    ("report", "-o"),
    ("export", "--format=dot", "-o"),
    ("sweep", "--runs=2", "--csv"),
    ("sweep", "--runs=2", "--report"),
]


class OutputTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("s.json", two_stages())

    def contents(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def test_no_file_in_an_input_folder_is_overwritten(self):
        shutil.copytree(FORMS / "plain", self.folder / "single")
        shutil.copytree(FORMS / "rolling", self.folder / "rolling")
        (self.folder / "linked").mkdir()
        (self.folder / "linked" / "app").symlink_to(next((self.folder / "single").iterdir()))
        before = self.contents()
        for logs in ["single", "rolling", "linked"]:
            for file in filter(os.path.isfile, (self.folder / logs).rglob("*")):
                for command, *options in [*WRITERS, ("import", "-o"), ("explore", "-o")]:
                    self.refused(command, logs, *options, file.resolve(), saying="also an input")
        self.assertEqual(self.contents(), before)
        self.stagesim("import", "single", "-o", "single/app.json")

    def test_no_file_that_an_option_names_is_overwritten(self):
        self.write("patch.json", {})
        os.link(self.folder / "patch.json", self.folder / "twin")
        self.stagesim("sweep", "s.json", "--runs=2", "--csv", "runs.csv")
        before = self.contents()
        for words in [
            ("run", "s.json", "--patch=patch.json", "--trace=twin"),
            ("sweep", "s.json", "--variant=a=patch.json", "--csv=twin"),
            ("merge", "runs.csv", "--csv=new.csv", "--report=runs.csv"),
            ("merge", "runs.csv", "--csv=runs.csv"),
        ]:
            self.refused(*words, saying="also an input")
        self.assertEqual(self.contents(), before)

    def test_an_open_file_is_written_to_as_it_is(self):
        for command, *options in WRITERS:
            expected = self.stagesim(command, "s.json", *options, "-").stdout
            for name in ["/dev/stdout", "/dev/fd/1", "job.log"]:
                with self.subTest(command=command, name=name):
                    log = self.write("job.log", "earlier\n")
                    with open(log, "a") as out:
                        self.stagesim(command, "s.json", *options, name, stdout=out)
                    self.assertEqual(log.read_text(), "earlier\n" + expected)
        self.assertEqual(self.files(), ["job.log", "s.json"])

    def test_another_descriptor_keeps_its_position(self):
        with open(self.folder / "job.log", "w", buffering=1) as log:
            log.write("before\n")
            number = log.fileno()
            self.stagesim(
                "export", "s.json", "--format=dot", "-o", f"/dev/fd/{number}", pass_fds=[number]
            )
            log.write("after\n")
        self.assertRegex(
            (self.folder / "job.log").read_text(), r"(?s)^before\ndigraph.*}\nafter\n$"
        )

    def test_a_named_pipe_stays_one(self):
        os.mkfifo(self.folder / "pipe")
        process = self.start("run", "s.json", "--trace", "pipe")
        last = (self.folder / "pipe").read_text().splitlines()[-1]
        self.assertEqual((json.loads(last)["event"], process.wait()), ("run_ended", 0))
        self.assertTrue((self.folder / "pipe").is_fifo())

    def test_a_read_only_file_is_refused(self):
        self.write("kept", "mine").chmod(0o444)
        for command, *options in WRITERS:
            self.refused(command, "s.json", *options, "kept", saying="read-only")
        self.assertEqual((self.folder / "kept").read_text(), "mine")
        self.assertEqual(self.files(), ["kept", "s.json"])

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a file away")
    def test_a_file_keeps_its_owner(self):
        theirs = self.write("theirs", "old")
        os.chown(theirs, NOBODY, NOBODY)
        self.stagesim("run", "s.json", "--trace", theirs)
        self.assertEqual((theirs.stat().st_uid, theirs.stat().st_gid), (NOBODY, NOBODY))

        # Another user may write to root's file, but neither own it nor add to its folder.
        shared = self.write("shared", "old")
        shared.chmod(0o666)
        self.folder.chmod(0o755)
        program = shutil.copy(PROGRAM, self.folder)
        self.stagesim("run", "s.json", "--trace", shared, executable=program, user=NOBODY)
        self.assertEqual((shared.stat().st_uid, shared.read_text()), (0, theirs.read_text()))
