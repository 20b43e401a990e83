// Makes reports with the program that STAGESIM names, and opens them in Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";

import { launchChromium } from "./chromium.js";

export const HOSTILE = '</script><img src=x><!-- "q" \'\n\u001b[31m数据';

const folder = mkdtempSync(join(tmpdir(), "stagesim-"));
const browser = await launchChromium();
let files = 0;

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * Runs `stagesim COMMAND SCENARIO OPTIONS... PAGE`, and returns the page's path.
 * @param {string} command
 * @param {string | object} scenario The name of an example, or a scenario itself.
 * @param {string[]} options
 */
export function makePage(command, scenario, ...options) {
  const stem = join(folder, `${files++}`);
  const input = typeof scenario === "string" ? `scenarios/${scenario}.json` : `${stem}.json`;
  if (typeof scenario !== "string") writeFileSync(input, JSON.stringify(scenario));
  const program = process.env.STAGESIM ?? "build/stagesim";
  execFileSync(program, [command, input, ...options, `${stem}.html`], { stdio: "pipe" });
  return `${stem}.html`;
}

/**
 * The test fails if the page logs an error or asks for anything but itself.
 * @param {import("node:test").TestContext} context
 * @param {string} path
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function openPage(context, path, options = {}) {
  const address = pathToFileURL(path).href;
  const page = await browser.newPage({
    viewport: { width: 1280, height: 800 },
    offline: true,
    ...options,
  });
  /** @type {string[]} */
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
  page.on("request", (request) => request.url() === address || faults.push(request.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address);
  return page;
}

/**
 * @param {import("node:test").TestContext} context
 * @param {string | object} scenario
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export function openReport(context, scenario, options) {
  return openPage(context, makePage("report", scenario, "-o"), options);
}

/**
 * @param {import("playwright-core").Page} page
 * @param {string} selector
 */
export function texts(page, selector) {
  return page.locator(selector).allTextContents();
}

/**
 * @param {import("playwright-core").Page} page
 * @param {number} milliseconds
 */
export function slideTo(page, milliseconds) {
  return page.locator("#slider").fill(`${Math.round(milliseconds * 1000)}`);
}
