import { aside, byId, html, pageData } from "./dom.js";
import { countOf, formatShare, formatTime, roundStep, roundTimeStep } from "./format.js";
import { drawIntervalChart, formatInterval } from "./interval-chart.js";

/** @typedef {"failed" | "hung" | "stopped" | "inTime" | "median" | "p95"} Measure */

/**
 * @typedef {object} Point
 * @property {string[]} values One for each key.
 * @property {number} runs
 * @property {Partial<Record<Measure, import("./interval-chart.js").Estimate>>} measures Shares of
 *   the runs, and durations in microseconds of those that succeeded.
 * @property {string} reason Why most of its failed runs failed.
 */

/** @type {{ name: string, keys: string[], deadline: number, points: Point[] }} */
const sweep = pageData();

const RATE = { format: formatShare, round: roundStep, least: 0.01 };
const TIME = { format: formatTime, round: roundTimeStep, least: 10 };
const MEASURES = {
  failed: { name: "failed", scale: RATE },
  hung: { name: "hung", scale: RATE },
  stopped: { name: "stopped", scale: RATE },
  inTime: { name: `done within ${formatTime(sweep.deadline)}`, scale: RATE },
  median: { name: "median", scale: TIME },
  p95: { name: "95th percentile", scale: TIME },
};

/** @param {Measure} measure */
function isMeasured(measure) {
  if (measure === "hung" || measure === "stopped") {
    return sweep.points.some(({ measures }) => measures[measure]?.value);
  }
  return sweep.points.some(({ measures }) => measures[measure]);
}

/**
 * @param {Point[]} points
 * @param {string[]} values What to call each.
 */
function drawCharts(points, values) {
  /**
   * @param {string} title
   * @param {Measure[]} wanted
   */
  const draw = (title, wanted) => {
    const series = wanted.filter(isMeasured).map((measure) => ({
      name: MEASURES[measure].name,
      estimates: points.map(({ measures }) => measures[measure]),
    }));
    if (!series.some(({ estimates }) => estimates.some(Boolean))) {
      return html("div", {}, html("h3", {}, title), aside("No run succeeded."));
    }
    return drawIntervalChart(title, values, series, MEASURES[wanted[0]].scale);
  };
  return [
    draw("Failure rate", ["failed", "hung", "stopped"]),
    draw("Duration of the runs that succeeded", ["median", "p95"]),
    ...(isMeasured("inTime") ? [draw("Deadline", ["inTime"])] : []),
  ];
}

/**
 * The charts against one key. The others are held at values that the reader chooses.
 * @param {number} varied
 */
function drawKey(varied) {
  const charts = html("div", { class: "pair" });
  const choosers = sweep.keys.map((_, key) => {
    const chooser = document.createElement("select");
    for (const value of new Set(sweep.points.map(({ values }) => values[key]))) {
      chooser.add(new Option(value, value));
    }
    return chooser;
  });
  const redraw = () => {
    const points = sweep.points.filter(({ values }) =>
      values.every((value, key) => key === varied || value === choosers[key].value),
    );
    charts.replaceChildren(
      ...drawCharts(
        points,
        points.map(({ values }) => values[varied]),
      ),
    );
  };
  const held = sweep.keys.flatMap((name, key) =>
    key === varied ? [] : [html("label", {}, `at ${name} = `, choosers[key])],
  );
  const heading = html("h2", {}, html("code", {}, sweep.keys[varied]), ...held);
  heading.addEventListener("change", redraw);
  redraw();
  return html("section", {}, heading, charts);
}

function drawTable() {
  const shown = /** @type {Measure[]} */ (Object.keys(MEASURES)).filter(isMeasured);
  const number = { class: "number" };
  const head = html(
    "tr",
    {},
    ...sweep.keys.map((key) => html("th", {}, key)),
    html("th", number, "runs"),
    ...shown.map((measure) => html("th", number, MEASURES[measure].name)),
    html("th", {}, "commonest failure"),
  );
  const body = html("tbody");
  for (const { values, runs, measures, reason } of sweep.points) {
    const cells = shown.map((measure) => {
      const estimate = measures[measure];
      const { format } = MEASURES[measure].scale;
      if (!estimate) return html("td");
      const interval = aside(` (${formatInterval(estimate, format)})`);
      return html("td", number, format(estimate.value), interval);
    });
    const point = values.map((value) => html("td", {}, value));
    body.append(
      html("tr", {}, ...point, html("td", number, `${runs}`), ...cells, html("td", {}, reason)),
    );
  }
  return html("table", {}, html("thead", {}, head), body);
}

function startSweep() {
  const name = sweep.name || "Sweep";
  const runs = sweep.points.reduce((sum, point) => sum + point.runs, 0);
  document.title = `${name} · stagesim sweep`;
  byId("name").append(name);
  byId("setting").append(
    `${countOf(runs, "run")} at ${countOf(sweep.points.length, "point")}. `,
    "Bars are 95% intervals; one without a cap needs more runs to bound it.",
  );
  const whole = () => html("section", { class: "pair" }, ...drawCharts(sweep.points, ["all runs"]));
  byId("charts").append(
    ...(sweep.keys.length > 0 ? sweep.keys.map((_, key) => drawKey(key)) : [whole()]),
  );
  byId("points").append(drawTable());
}

startSweep();
