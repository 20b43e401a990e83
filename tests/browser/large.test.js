import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";

import { makePage, openPage, texts } from "./support.js";

/**
 * A chain of ten stages, with every time drawn at random so that nothing packs well.
 * @param {number} tasks
 */
function chain(tasks) {
  return {
    cluster: { executors: 100, cores: 8 },
    network: { latency: { uniform: ["200us", "5ms"] } },
    stages: Array.from({ length: 10 }, (_, stage) => ({
      name: `stage${stage}`,
      partitions: tasks / 10,
      duration: { lognormal: { median: "5s", sigma: 0.5 } },
      output_bytes: "32m",
      parents: stage > 0 ? [`stage${stage - 1}`] : [],
    })),
  };
}

test("100,000 tasks are all there, in under 10 MB", async (context) => {
  const path = makePage("report", chain(100_000), "-o");
  assert.ok(statSync(path).size < 10e6);
  const page = await openPage(context, path);
  assert.deepEqual(await texts(page, "#caveats li"), []);
  await page.keyboard.press("End");
  assert.deepEqual(await texts(page, '[data-shuffle="8"] .number'), ["10000/10000"]);
  assert.match((await texts(page, "#messages")).join(), /StatusUpdate\(FINISHED\) stage9\[/);
});

test("a larger run is aggregated, and says so", async (context) => {
  const path = makePage("report", chain(200_000), "-o");
  assert.ok(statSync(path).size < 2e6);
  const page = await openPage(context, path);
  assert.match(await page.locator("#caveats").innerText(), /200000 tasks is aggregated/);
  assert.deepEqual(await texts(page, '[data-shuffle="0"] .number'), ["0/20000"]);
  await page.keyboard.press("End");
  assert.deepEqual(await texts(page, '[data-shuffle="8"] .number'), ["20000/20000"]);
});
