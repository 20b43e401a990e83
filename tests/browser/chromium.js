import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { chromium } from "playwright-core";

/** Starts the browser that CHROMIUM names, or else the one on PATH. */
export function launchChromium() {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((each) => join(each, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!executablePath) throw new Error("no chromium on PATH; set CHROMIUM to the browser's path");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
