"""The value of a setting that is not modelled goes nowhere."""

import json
import shutil

from support import ROOT, ProgramTest, two_stages

SECRET = "made-up-credential"
CONF = {
    "spark.driver.extraJavaOptions": f"-Djavax.net.ssl.keyStorePass={SECRET}",
    "spark.sql.catalog.shop.url": f"jdbc:postgresql://db.example/shop?pw={SECRET}",
    "spark.master": f"k8s://https://admin:{SECRET}@cluster.example",
    "spark.executorEnv.DB": SECRET,
    "spark.kafka.sasl.jaas.config": f'PlainLoginModule required pw="{SECRET}";',
    "spark.dynamicAllocation.unheardOf": SECRET,
    "spark.app.name": SECRET,
}
ALWAYS_FAILS = {"kind": "fail_task", "stage": "map", "partition": 1, "times": 100}
LOG = next((ROOT / "tests" / "eventlog" / "logs" / "file-forms" / "plain").iterdir())


class SecretTest(ProgramTest):
    def test_no_output_holds_a_value_however_it_came_in(self):
        self.write("plain.json", two_stages())
        self.write("own.json", two_stages(conf=CONF))
        self.write("patch.json", {"conf": CONF, "cluster": {"recorded_with": CONF}})
        self.write("defaults.conf", "".join(f"{key} {value}\n" for key, value in CONF.items()))
        for source in [
            ["own.json"],
            ["plain.json", "--patch=patch.json"],
            ["plain.json", "--properties-file=defaults.conf"],
            ["plain.json", *(f"--conf={key}={value}" for key, value in CONF.items())],
            ["plain.json", f"--set=conf={json.dumps(CONF)}"],
        ]:
            for status, command, *options in [
                (0, "run", "--trace=-", "--json"),
                (0, "report", "-o-"),
                *((0, "export", f"--format={kind}", "-o-") for kind in ["eventlog", "perfetto"]),
                (0, "advise", "--runs=2", "--json"),
                (0, "sweep", "--runs=2", "--csv=-"),
                (1, "explore", "--conf=spark.task.maxFailures=1", "-o-", "--json"),
                (2, "run", "--conf=spark.task.cpus=3"),
                (2, "run", "--set=stages.map.name=other"),
                (2, "run", "--conf=spark.task.cpus=${spark.executorEnv.DB}"),
            ]:
                with self.subTest(source=source[-1][:20], command=command, options=options):
                    done = self.stagesim(command, *source, *options, status=status)
                    self.assertNotIn(SECRET, done.stdout + done.stderr)
        done = self.stagesim("import", LOG, "--properties-file=defaults.conf", "-o-")
        self.assertNotIn(SECRET, done.stdout + done.stderr)
        self.assertIn("spark.executorEnv.DB", done.stderr)
        varied = f'--vary=conf={json.dumps(CONF)},{{"spark.speculation": true}}'
        self.assertNotIn(SECRET, self.refused("sweep", "plain.json", varied))

    def test_references_resolve_and_survive_in_a_trace(self):
        conf = {
            "spark.task.maxFailures": "${spark.team.token}",
            "spark.team.token": "${spark.stage.maxConsecutiveAttempts}",
            "spark.stage.maxConsecutiveAttempts": "${spark.team.attempts}",
            "spark.team.attempts": 2,
        }
        self.write("s.json", two_stages(conf=conf, faults=[ALWAYS_FAILS]))

        def failures(*arguments):
            return self.json("run", *arguments)["tasks"]["failed"]

        self.assertEqual(failures("s.json", "--trace", "t.jsonl"), 2)
        self.assertEqual(failures("s.json", "--conf=spark.team.attempts=5"), 5)
        self.stagesim("verify", "t.jsonl")
        self.assertEqual(failures("t.jsonl", "--conf=spark.stage.maxConsecutiveAttempts=3"), 3)
        lost = "--conf=spark.task.maxFailures=${spark.team.attempts}"
        self.refused("run", "t.jsonl", lost, saying="was not kept")

    def test_a_reference_in_a_log_resolves(self):
        added = '"spark.locality.wait":"${spark.team.wait}","spark.team.wait":"7s",'
        text = LOG.read_text().replace('"Spark Properties":{', '"Spark Properties":{' + added)
        conf = json.loads(self.stagesim("import", self.write("log", text), "-o-").stdout)["conf"]
        self.assertEqual(conf["spark.locality.wait"], "7s")
        self.assertNotIn("spark.team.wait", conf)

    def test_update_clears_an_old_trace(self):
        shutil.copy(ROOT / "tests" / "released" / "0.1.0" / "traces" / "typed.jsonl", self.folder)
        trace = self.folder / "typed.jsonl"
        self.assertIn("made-up-one", trace.read_text())
        self.assertNotIn("made-up-one", self.stagesim("run", trace, "--trace=-").stdout)
        self.assertIn("updated", self.stagesim("verify", trace, "--update").stdout)
        self.assertNotIn("made-up-one", trace.read_text())
