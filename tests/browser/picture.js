// node picture.js PAGE MICROSECONDS PNG: the heading, timeline and driver's state at that instant.
import { pathToFileURL } from "node:url";

import { launchChromium } from "./chromium.js";

const [report, instant, path] = process.argv.slice(2);
const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1100, height: 1400 } });
await page.goto(pathToFileURL(report).href);
await page.addStyleTag({
  content: "#summary, #state + * { display: none } body { padding: 14px }",
});
await page.locator("#slider").fill(instant);
await page.locator("#slider").blur();
await page.locator("body").screenshot({ path });
await browser.close();
