"""Runs the commands in the manual, and follows its links.

A page's `sh` blocks run in order, in one folder. Those that build or install, which stand in
`console` blocks, are run by .ci/run.
"""

import os
import re
import shutil
import subprocess
import unittest

from support import PROGRAM, ROOT, ProgramTest

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


class DocsTest(ProgramTest):
    def test_commands_succeed(self):
        environment = {**os.environ, "PATH": f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"}
        for page in PAGES:
            blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
            folder = self.folder / page.stem
            for name in ("scenarios", "tests") if blocks else ():
                ignored = shutil.ignore_patterns("node_modules")
                shutil.copytree(ROOT / name, folder / name, ignore=ignored)
            for block in blocks:
                with self.subTest(page=page.name, block=block):
                    done = subprocess.run(
                        ["bash", "-e", "-c", block],
                        cwd=folder,
                        env=environment,
                        stdin=subprocess.DEVNULL,
                        capture_output=True,
                        text=True,
                        check=False,
                    )
                    self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_the_readme_shows_real_output_and_a_valid_scenario(self):
        readme = (ROOT / "README.md").read_text()
        excerpt = readme.split("$ stagesim explain five-stage\n")[1].split("```")[0]
        self.assertIn(excerpt, self.stagesim("explain", "five-stage").stdout)
        self.stagesim("run", self.write("s.json", readme.split("```json")[1].split("```")[0]))

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / path if path else page
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))


if __name__ == "__main__":
    unittest.main()
