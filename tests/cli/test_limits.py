"""Input past a limit is refused at once, and input within the limits needs no deep stack."""

import json
import os
import resource
import unittest

from support import ProgramTest, two_stages

MEGABYTE = 1 << 20
# A sanitizer reserves terabytes of addresses, and is many times slower.
SANITIZED = bool(os.environ.get("STAGESIM_SANITIZE"))


def limit(kind, value):
    resource.setrlimit(kind, (value, value))


def little_memory_and_time():
    if not SANITIZED:
        limit(resource.RLIMIT_AS, 1000 * MEGABYTE)
        limit(resource.RLIMIT_CPU, 10)


def stages(count, **keys):
    return {"stages": [{"name": f"s{i}", **keys} for i in range(count)]}


class LimitsTest(ProgramTest):
    def assert_refused_at_once(self, *arguments, saying):
        self.refused(*arguments, saying=saying, preexec_fn=little_memory_and_time)

    def test_absurd_scenarios(self):
        for content, saying in [
            (stages(1, partitions=2_000_000_000), "partitions"),
            (stages(1, partitions=10**30), "partitions"),
            (stages(100, partitions=10_000_000), "in all"),
            (stages(1, duration="99999999d"), "duration"),
            (two_stages(cluster={"executors": 10**9}), "executors"),
            (two_stages(cluster={"cores": 10**9}), "cores"),
            (two_stages(cluster={}, conf={"spark.executor.instances": 10**9}), "instances"),
            ("[" * 1_000_000, "nested"),
        ]:
            with self.subTest(saying):
                self.assert_refused_at_once("run", self.write("s.json", content), saying=saying)

    def test_endless_files(self):
        for command in (["run"], ["verify"], ["import", "-o", "out.json"], ["merge"]):
            with self.subTest(command[0]):
                self.assert_refused_at_once(*command, "/dev/zero", saying="/dev/zero")

    def test_a_long_chain_needs_no_deep_stack(self):
        length = 5_000 if SANITIZED else 100_000
        chain = stages(length, partitions=1)
        for parent, child in zip(chain["stages"], chain["stages"][1:]):
            child["parents"] = [parent["name"]]
        self.write("chain.json", chain)
        small_stack = {"preexec_fn": lambda: limit(resource.RLIMIT_STACK, MEGABYTE)}

        summary = self.json("run", "chain.json", "--check", **small_stack)
        self.assertEqual((summary["outcome"], summary["stage_attempts"]), ("succeeded", length))
        abort = json.dumps({"kind": "fail_task", "stage": "s0"})
        summary = self.json("run", "chain.json", "--fault", abort, **small_stack)
        self.assertEqual(summary["outcome"], "failed")
        for view in (["explain"], ["export", "--format", "dot", "-o", "chain.dot"]):
            self.stagesim(*view, "chain.json", **small_stack)


if __name__ == "__main__":
    unittest.main()
