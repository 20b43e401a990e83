"""Event logs as people pass them: compressed, packed, torn, and among other files."""

import bz2
import gzip
import io
import json
import lzma
import os
import subprocess
import tarfile
import zipfile

from support import ROOT, ProgramTest

LOGS = ROOT / "tests" / "eventlog" / "logs"
FORMS = LOGS / "file-forms"
PLAIN = next((FORMS / "plain").iterdir())
TEXT = PLAIN.read_bytes()
LINES = TEXT.splitlines(keepends=True)
ZSTD = next((FORMS / "zstd").iterdir()).read_bytes()
OTHER = (LOGS / "five-stage" / "clean.zstd").read_bytes()
ROLLING = {
    str(path.relative_to(FORMS / "rolling-parts")): path.read_bytes()
    for path in sorted((FORMS / "rolling-parts").glob("*/*"))
}
CLUTTER = {
    "README.md": b"# Logs of last night",
    "app.crc": b"crc\0\0\0",
    "app:Zone.Identifier": b"[ZoneTransfer]\r\nZoneId=3\r\n",
    "__MACOSX/._app": b"\0\5\26\7",
    "stdout.gz": gzip.compress(b"INFO SparkContext"),
    "empty": b"",
}


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def tarred(files, tar_format=tarfile.PAX_FORMAT):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=tar_format) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return out.getvalue()


def through(command, content):
    return subprocess.run(command.split(), input=content, capture_output=True, check=True).stdout


class LogFormTest(ProgramTest):
    def scenario(self, *arguments, **options):
        return json.loads(self.stagesim("import", *arguments, "-o", "-", **options).stdout)

    def piped(self, path):
        """A pipe that holds the file."""
        cat = subprocess.Popen(["cat", path], stdout=subprocess.PIPE)
        self.addCleanup(cat.__exit__, None, None, None)
        return cat.stdout

    def folder_of(self, name, files):
        for path, content in files.items():
            self.write(f"{name}/{path}", content)
        return self.folder / name

    def test_each_form_of_a_file_gives_the_plain_log(self):
        forms = {
            "gzip": gzip.compress(TEXT),
            "gzip members": gzip.compress(TEXT[:999]) + gzip.compress(TEXT[999:]),
            "bzip2": bz2.compress(TEXT),
            "xz": lzma.compress(TEXT),
            "lzma": lzma.compress(TEXT, lzma.FORMAT_ALONE),
            "lz4 command": through("lz4", TEXT),
            "lz4 of Spark": next((FORMS / "lz4").iterdir()).read_bytes(),
            "zstd": ZSTD,
            "gzipped zstd": gzip.compress(ZSTD),
            "zip": zipped({"app": ZSTD}),
            "zip with clutter": zipped({**CLUTTER, "日志/app": TEXT}),
            "zip of parts": zipped(ROLLING),
            "zip from Windows": zipped({k.replace("/", "\\"): v for k, v in ROLLING.items()}),
            "gzipped zip": gzip.compress(zipped({"app": TEXT})),
            "zip in a tar": tarred({"download.zip": zipped(ROLLING)}),
            "tar": tarred({"./logs/" + "é" * 200: TEXT, **CLUTTER}),
            "GNU tar": tarred({"app": TEXT}, tarfile.GNU_FORMAT),
            "tar.gz": gzip.compress(tarred({"app": TEXT})),
            "tar.xz of parts": lzma.compress(tarred(dict(reversed(ROLLING.items())))),
        }
        expected = self.scenario(PLAIN)
        fingerprint = self.json("run", PLAIN)["fingerprint"]
        for name, content in forms.items():
            with self.subTest(name):
                path = self.write("log", content)
                self.assertEqual(self.scenario(path), expected)
                self.assertEqual(self.scenario("-", stdin=self.piped(path)), expected)
                self.assertEqual(self.json("run", path)["fingerprint"], fingerprint)

    def test_each_form_of_a_folder_gives_the_plain_log(self):
        early, late = b"".join(LINES[:9]), b"".join(LINES[9:])
        forms = {
            "clutter": {"app": TEXT, **CLUTTER},
            "parts": {**ROLLING, "README": b"Hello"},
            "download": {"eventLogs.zip": zipped(ROLLING)},
            "misnamed part": {
                "eventlog-2024-03-01--09-00.zip.gz": gzip.compress(early),
                "eventlog": late,
            },
            "packed part": {
                "eventlog-2024-03-01--09-00.zip.gz": gzip.compress(zipped({"part": early})),
                "eventlog": late,
            },
        }
        for name, files in forms.items():
            with self.subTest(name):
                self.assertEqual(self.scenario(self.folder_of(name, files)), self.scenario(PLAIN))

    def test_the_last_attempt_is_taken_unless_another_is_chosen(self):
        attempts = {"application_1_0007_2.zstd": ZSTD, "application_1_0007_1.zstd": OTHER}
        for path in [self.write("both.zip", zipped(attempts)), self.folder_of("both", attempts)]:
            self.assertEqual(self.scenario(path), self.scenario(PLAIN))
            self.assertIn("--attempt", self.stagesim("run", path).stderr)
            first = self.json("run", path, "--attempt", 1)
            self.assertEqual(first, self.json("run", self.write("first", OTHER)))
        self.refused("run", "five-stage", "--attempt", 1, saying="no event log")

    def test_a_torn_log_is_imported_up_to_the_tear(self):
        for packed in [gzip.compress(TEXT), ZSTD, gzip.compress(ZSTD)]:
            report = self.json("import", self.write("torn", packed[:-40]))
            self.assertFalse(report["complete"])
            self.assertEqual(report["recorded"]["tasks"]["succeeded"], 6)
        self.assertIn("incomplete", self.stagesim("run", FORMS / "killed-plain").stderr)

    def test_bad_input_writes_nothing(self):
        def flipped(content, at):
            return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]

        nested = TEXT
        for _ in range(5):
            nested = gzip.compress(nested)
        cases = {
            "not a Spark event log": [b"hello", zipped(CLUTTER), bz2.compress(b"hello")],
            "no jobs": [b"".join(LINES[:4])],
            "corrupt gzip block": [
                flipped(gzip.compress(TEXT), -6),
                flipped(gzip.compress(tarred({"app": TEXT, "z": bytes(1 << 20)})), -6),
            ],
            "corrupt xz block": [flipped(lzma.compress(TEXT), 900)],
            "corrupt bzip2 block": [flipped(bz2.compress(TEXT), 900)],
            "cut short": [
                zipped({"app": TEXT})[:-30],
                tarred({"app": TEXT})[:40000],
                gzip.compress(tarred({"app": TEXT}))[:-200],
            ],
            "holds 2 logs": [zipped({"one": TEXT, "other": OTHER})],
            "times over": [nested],
        }
        for cause, contents in cases.items():
            for content in contents:
                path = self.write("bad", content)
                self.refused("import", path, "-o", "app.json", saying=["bad", cause])
        self.refused("import", "absent", "-o", "app.json", saying="No such file")
        self.assertNotIn("app.json", self.files())

    def test_a_remote_address_gets_a_hint(self):
        for address in ["s3://logs/app", "s3a://logs/app", "hdfs:///app", "dbfs:/app", "gs://b/a"]:
            for command in ["import", "run"]:
                self.refused(command, address, saying=[address, "| stagesim import -"])


class MemoryTest(ProgramTest):
    def peak_kilobytes(self, content, status):
        process = self.start("import", self.write("log", content))
        _, ending, usage = os.wait4(process.pid, 0)
        self.assertEqual(os.waitstatus_to_exitcode(ending), status)
        return usage.ru_maxrss

    def test_memory_does_not_follow_what_a_file_expands_to(self):
        def expanding(head, filler, tail):
            """Each of many gzip members is a megabyte."""
            return gzip.compress(head) + gzip.compress(filler * 10**6) * 300 + gzip.compress(tail)

        member = tarfile.TarInfo("events_1_app")
        member.size = 300 * 10**6
        rest = b"".join(LINES[1:])
        plan = LINES[0] + b'{"Event":"org.apache.spark.sql.Plan","text":"'
        usual = self.peak_kilobytes(TEXT, 0)
        for content, status in [
            (expanding(plan, b"x", b'"}\n' + rest), 0),
            (expanding(LINES[0], b" ", rest), 0),
            (expanding(b"", b"\0", b""), 2),
            (expanding(member.tobuf(), b"\0", bytes(2048)), 2),
        ]:
            self.assertLess(self.peak_kilobytes(content, status), usual + 30_000)
