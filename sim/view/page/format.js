/**
 * As the command line prints times: "850us", "102.5ms", "1.204s", "12m05s", "3h20m".
 * @param {number} micros
 */
export function formatTime(micros) {
  const twoDigits = (/** @type {number} */ value) => `${Math.floor(value % 60)}`.padStart(2, "0");
  if (micros === 0) return "0s";
  if (micros < 1e3) return `${Math.round(micros)}us`;
  if (micros < 1e6) return `${Math.round(micros) / 1e3}ms`;
  if (micros < 600e6) return formatInstant(micros);
  const seconds = Math.round(micros / 1e6);
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m${twoDigits(seconds)}s`;
  return `${Math.floor(seconds / 3600)}h${twoDigits(seconds / 60)}m`;
}

/**
 * Like formatTime, but never coarser than a millisecond, so that close events stay apart.
 * @param {number} micros
 * @returns {string}
 */
export function formatInstant(micros) {
  return micros < 1e6 ? formatTime(micros) : `${Math.round(micros / 1e3) / 1e3}s`;
}

/**
 * The least difference that formatTime shows around that time.
 * @param {number} micros
 */
export function timeResolution(micros) {
  if (micros < 1e6) return 1;
  if (micros < 600e6) return 1e3;
  return micros < 3600e6 ? 1e6 : 60e6;
}

/** @param {number} fraction */
export function formatShare(fraction) {
  return `${Math.round(fraction * 1000) / 10}%`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function countOf(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Cuts the middle out, since Spark's stage names differ at both ends.
 * @param {string} text
 * @param {number} length
 */
export function shorten(text, length) {
  const letters = [...text];
  if (letters.length <= length) return text;
  const tail = Math.floor((length - 1) / 2);
  return `${letters.slice(0, length - 1 - tail).join("")}…${letters.slice(letters.length - tail).join("")}`;
}

/**
 * The least of 1, 2, 5, 10, 20... and their fractions that is at least `rough`.
 * @param {number} rough
 */
export function roundStep(rough) {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
}

/**
 * Like roundStep, but in whole minutes and hours where times are told in those.
 * @param {number} rough Microseconds.
 */
export function roundTimeStep(rough) {
  const seconds = [30, 60, 120, 300, 600, 1800].find((step) => step * 1e6 >= rough);
  if (rough <= 20e6) return Math.max(1, roundStep(rough));
  return seconds ? seconds * 1e6 : roundStep(rough / 3600e6) * 3600e6;
}
