import assert from "node:assert/strict";
import { test } from "node:test";

import { HOSTILE, makePage, openPage, texts } from "./support.js";

// The task fails twice, so the job fails just if fewer than three failures are allowed.
const SCENARIO = {
  name: HOSTILE,
  stages: [{ name: "only", partitions: 1, duration: "1s" }],
  faults: [{ kind: "fail_task", stage: "only", times: 2 }],
};

test("each varied key has its charts, at the chosen values of the others", async (context) => {
  const vary = ["--vary", "spark.task.maxFailures=2,3", "--vary", "stages.only.duration=1s,2s"];
  const page = await openPage(
    context,
    makePage("sweep", SCENARIO, "--runs", "20", ...vary, "--report"),
  );
  assert.deepEqual(await texts(page, "#name"), [HOSTILE]);
  assert.deepEqual(await texts(page, "h2 code"), [
    "spark.task.maxFailures",
    "stages.only.duration",
  ]);
  assert.equal(await page.locator("tbody tr").count(), 4);

  const first = "#charts section:first-child";
  const estimates = await texts(page, `${first} .series-0 .estimate title`);
  assert.match(estimates[0], /^failed: 100% \(8\d\.\d% to 100%\)$/);
  assert.match(estimates[1], /^failed: 0% \(0% to 1\d\.\d%\)$/);
  assert.match(estimates[2], /^median: 3\.006s/); // Three tries, each with two messages.
  await page.locator(`${first} select`).selectOption("2s");
  assert.match((await texts(page, `${first} .series-0 .estimate title`))[2], /^median: 6\.006s/);
});

test("an interval that the runs cannot bound is shown as open", async (context) => {
  const page = await openPage(context, makePage("sweep", SCENARIO, "--runs", "20", "--report"));
  assert.deepEqual(await texts(page, ".series-1 .estimate title"), [
    "95th percentile: 3.006s (3.006s or more)",
  ]);
});

test("a sweep that varies nothing has one point", async (context) => {
  const page = await openPage(context, makePage("sweep", SCENARIO, "--runs", "5", "--report"));
  assert.deepEqual(await texts(page, ".chart .value"), ["all runs", "all runs"]);
});

test("runs that stagesim stops have a series of their own, beside the hung", async (context) => {
  const endless = {
    cluster: { executors: 1, cores: 1 },
    stages: [{ name: "only", partitions: 2, duration: "3650d" }],
    faults: [{ name: "loss", kind: "drop_message", message: "LaunchTask" }],
  };
  const vary = ["--vary", "faults.loss.message=LaunchTask,KillTask"];
  const page = await openPage(
    context,
    makePage("sweep", endless, "--runs", "5", ...vary, "--report"),
  );
  const shares = async (/** @type {number} */ series) =>
    (await texts(page, `.series-${series} .estimate title`)).map((text) => text.split(" (")[0]);
  assert.deepEqual(await shares(1), ["hung: 100%", "hung: 0%"]);
  assert.deepEqual(await shares(2), ["stopped: 0%", "stopped: 100%"]);
});
