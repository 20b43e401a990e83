"""What the end-to-end tests share. STAGESIM names the program; the default is build/stagesim."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("STAGESIM", ROOT / "build" / "stagesim")).resolve()
FIVE_STAGE = ROOT / "scenarios" / "five-stage.json"
TIMEOUT_S = 120


def two_stages(**keys):
    """A small scenario whose placement is easy to foresee, with `keys` added or replaced."""
    return {
        "cluster": {"executors": 2, "cores": 2, "offer_order": "by_id"},
        "stages": [
            {"name": "map", "partitions": 4, "duration": "100ms"},
            {"name": "reduce", "partitions": 2, "duration": "50ms", "parents": ["map"]},
        ],
        **keys,
    }


class ProgramTest(unittest.TestCase):
    """Runs the program in `self.folder`, which is empty when a test starts."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="stagesim-")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        """Writes bytes, text, or anything else as JSON, and returns the path."""
        if not isinstance(content, (bytes, str)):
            content = json.dumps(content)
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def start(self, *arguments, **options):
        """Starts the program, for a test that must act while it runs. `options` go to Popen."""
        defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        command = [PROGRAM, *map(str, arguments)]
        process = subprocess.Popen(command, cwd=self.folder, **{**defaults, **options})
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def stagesim(self, *arguments, status=0, input=None, **options):
        """Runs the program, asserts its exit status, and returns the CompletedProcess."""
        options.setdefault("stdin", subprocess.DEVNULL if input is None else subprocess.PIPE)
        process = self.start(*arguments, **options)
        out, err = process.communicate(input, timeout=TIMEOUT_S)
        self.assertEqual(process.returncode, status, f"{arguments}\n{out}\n{err}")
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def json(self, *arguments, **options):
        """Runs the program with --json, and returns the document."""
        return json.loads(self.stagesim(*arguments, "--json", **options).stdout)

    def refused(self, *arguments, saying=(), **options):
        """Asserts exit status 2 and a message that holds `saying`, a text or several."""
        message = self.stagesim(*arguments, status=2, **options).stderr
        for text in [saying] if isinstance(saying, str) else saying:
            self.assertIn(text, message)
        return message
