// Estimates with their intervals, against the values of one key.
import { html, svg } from "./dom.js";
import { shorten } from "./format.js";

const PLOT = { width: 600, height: 250, left: 62, right: 10, top: 14, bottom: 28 };
const GRID_LINES = 4;
/** With more values, figures beside the marks would overlap. */
const MAX_FIGURES = 6;
const SERIES = [
  { sign: "●", mark: "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0" },
  { sign: "◆", mark: "m-5.5 0l5.5-5.5l5.5 5.5l-5.5 5.5z" },
  { sign: "■", mark: "m-4-4h8v8h-8z" },
];

/**
 * An end that the runs are too few to bound is null.
 * @typedef {{ value: number, low: number | null, high: number | null }} Estimate
 */
/** @typedef {{ name: string, estimates: (Estimate | undefined)[] }} Series */

/**
 * @typedef {object} Scale
 * @property {(value: number) => string} format
 * @property {(rough: number) => number} round Gives the step between grid lines.
 * @property {number} least The axis reaches this far, even if no estimate does.
 */

/**
 * @param {Estimate} estimate
 * @param {Scale["format"]} format
 */
export function formatInterval({ low, high }, format) {
  if (low === null) return high === null ? "too few runs to bound it" : `${format(high)} or less`;
  return high === null ? `${format(low)} or more` : `${format(low)} to ${format(high)}`;
}

/**
 * An open end runs to the edge of the plot, and has no cap.
 * @param {Estimate} estimate
 * @param {number} x
 * @param {(value: number) => number} y
 */
function intervalPath({ low, high }, x, y) {
  const cap = (/** @type {number | null} */ end) => (end === null ? "" : `M${x - 4} ${y(end)}h8`);
  return `M${x} ${y(low ?? 0)}V${high === null ? 0 : y(high)}${cap(low)}${cap(high)}`;
}

/**
 * @param {Series} series
 * @param {number} position Among the chart's series.
 * @param {(at: number) => number} x
 * @param {(value: number) => number} y
 * @param {Scale} scale
 */
function drawSeries({ name, estimates }, position, x, y, { format }) {
  const known = estimates.flatMap((estimate, at) => (estimate ? [{ ...estimate, at }] : []));
  const trend = known.map(({ at, value }) => `${x(at)},${y(value)}`).join(" ");
  const marks = known.map((estimate) => {
    const { at, value } = estimate;
    const figure = { class: "figure", x: x(at) + 8, y: y(value) - 5 };
    return svg(
      "g",
      { class: "estimate" },
      svg("title", {}, `${name}: ${format(value)} (${formatInterval(estimate, format)})`),
      svg("path", { class: "interval", d: intervalPath(estimate, x(at), y) }),
      svg("path", { class: "mark", d: `M${x(at)} ${y(value)}${SERIES[position].mark}` }),
      position === 0 && estimates.length <= MAX_FIGURES ? svg("text", figure, format(value)) : "",
    );
  });
  const line = svg("polyline", { class: "trend", points: trend });
  return svg("g", { class: `series-${position}` }, line, ...marks);
}

/**
 * @param {string} title
 * @param {string[]} values
 * @param {Series[]} allSeries One or two, each with an estimate for each value.
 * @param {Scale} scale
 */
export function drawIntervalChart(title, values, allSeries, scale) {
  const { width, height, left, right, top, bottom } = PLOT;
  const highs = allSeries.flatMap(({ estimates }) =>
    estimates.map((each) => each?.high ?? each?.value ?? 0),
  );
  const highest = Math.max(scale.least, ...highs);
  const step = scale.round(highest / (GRID_LINES + 1));
  const lines = Math.ceil(highest / step);
  const pitch = (width - left - right) / values.length;
  const x = (/** @type {number} */ at) => left + (at + 0.5) * pitch;
  const y = (/** @type {number} */ value) =>
    height - bottom - ((height - top - bottom) * value) / (lines * step);

  const chart = svg("svg", {
    class: "chart",
    viewBox: `0 0 ${width} ${height}`,
    role: "img",
    "aria-label": title,
  });
  for (let line = 0; line <= lines; line++) {
    chart.append(
      svg("path", { class: "grid", d: `M${left} ${y(line * step)}H${width - right}` }),
      svg("text", { class: "tick", x: left - 8, y: y(line * step) + 4 }, scale.format(line * step)),
    );
  }
  const every = Math.ceil(48 / pitch);
  values.forEach((value, at) => {
    const label = shorten(value, Math.floor((pitch * every) / 7));
    if (at % every === 0)
      chart.append(svg("text", { class: "value", x: x(at), y: height - 8 }, label));
  });
  allSeries.forEach((series, position) => {
    const aside = (allSeries.length - 1 - 2 * position) * Math.min(7, pitch / 6);
    chart.append(drawSeries(series, position, (at) => x(at) + aside, y, scale));
  });

  const legend = allSeries.map(({ name }, position) =>
    html(
      "span",
      { class: `aside series-${position}` },
      html("b", {}, SERIES[position].sign),
      ` ${name}`,
    ),
  );
  return html("div", {}, html("h3", {}, title, ...legend), chart);
}
