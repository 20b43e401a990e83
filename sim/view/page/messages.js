import { countWhile, rowsBetween } from "./columns.js";
import { aside, byId, svg } from "./dom.js";
import { formatInstant, formatTime, shorten } from "./format.js";
import { NONE, endOf, taskName } from "./run.js";

const CHART = { left: 84, right: 34, top: 34, pitch: 27, labelRoom: 200 };
const MIN_WIDTH = 420;
const MESSAGES_BEFORE = 8;
const MESSAGES_SHOWN = 14;

/** @typedef {import("./run.js").Run} Run */

/**
 * @param {Run} run
 * @param {number} row
 */
function messageLabel(run, row) {
  const { kind, state, task, shuffle } = run.messages;
  const name = run.words.message[kind[row]] ?? "";
  const title = state[row] === NONE ? name : `${name}(${run.words.state[state[row]]})`;
  if (shuffle[row] !== NONE) return `${title} shuffle ${shuffle[row]}`;
  if (task[row] === NONE) return title;
  const known = run.tasks.id[task[row]] === task[row];
  return `${title} ${known ? shorten(taskName(run, task[row]), 20) : `task ${task[row]}`}`;
}

/**
 * @param {Run} run
 * @param {number} row
 * @param {{ x: number, y: number }} executorEnd
 * @param {number} t
 */
function drawMessage(run, row, { x, y }, t) {
  const { from, span, toDriver, dropped } = run.messages;
  const arrived = span[row] !== NONE && endOf(run, run.messages, row) <= t;
  const when = from[row] > t ? "future" : arrived ? "past" : "in-flight";
  const [start, end] = toDriver[row] ? [x, CHART.left] : [CHART.left, x];
  const sign = Math.sign(end - start);
  const tip = dropped[row]
    ? `H${end - 24 * sign}m-4-4l8 8m0-8l-8 8`
    : `H${end}m${-7 * sign}-4l${7 * sign} 4l${-7 * sign} 4`;
  const fate = span[row] === NONE ? "never arrives" : `takes ${formatTime(span[row])}`;
  const remark = dropped[row] ? ", dropped" : when === "in-flight" ? ", in flight" : "";
  return svg(
    "g",
    { class: `message ${when} ${dropped[row] ? "dropped" : ""}` },
    svg("title", {}, dropped[row] ? "dropped" : fate),
    svg("text", { class: "time", x: CHART.left - 12, y: y + 3 }, formatInstant(from[row])),
    svg("path", { d: `M${start} ${y}${tip}` }),
    svg("text", { x: CHART.left + 12, y: y - 5 }, messageLabel(run, row) + remark),
  );
}

/**
 * @param {string} name
 * @param {number} x
 * @param {number} height
 * @param {boolean} [raised] Crowded names take turns on two lines.
 */
function drawLifeline(name, x, height, raised = false) {
  const y = raised ? 10 : 23;
  const line = svg("path", { d: `M${x} ${y + 5}V${height}` });
  return svg("g", { class: "lifeline" }, svg("text", { x, y }, name), line);
}

/** A sequence chart of the messages around the playhead. Rows are in order, not to scale. */
export class MessageChart {
  #run;
  #rows;

  /** @param {Run} run */
  constructor(run) {
    this.#run = run;
    this.#rows = rowsBetween(0, run.messages.length);
  }

  /** @param {number} chosen An executor's id, or NONE for all. */
  follow(chosen) {
    const { executor, length } = this.#run.messages;
    this.#rows = rowsBetween(0, length).filter(
      (row) => chosen === NONE || executor[row] === chosen,
    );
  }

  /** @param {number} t */
  show(t) {
    const { from, executor } = this.#run.messages;
    const sent = countWhile(this.#rows.length, (at) => from[this.#rows[at]] <= t);
    const first = Math.max(0, Math.min(sent - MESSAGES_BEFORE, this.#rows.length - MESSAGES_SHOWN));
    const rows = this.#rows.slice(first, first + MESSAGES_SHOWN);
    if (rows.length === 0) return byId("messages").replaceChildren(aside("no messages"));

    const parties = [...new Set(rows.map((row) => executor[row]))].sort((a, b) => a - b);
    const width = Math.max(MIN_WIDTH, byId("messages").clientWidth);
    const nearest = CHART.left + Math.max(CHART.labelRoom, width * 0.4);
    const pitch = (width - CHART.right - nearest) / Math.max(1, parties.length - 1);
    const xOf = (/** @type {number} */ party) => nearest + parties.indexOf(party) * pitch;
    const yOf = (/** @type {number} */ at) => CHART.top + (at + 0.6) * CHART.pitch;
    const height = yOf(rows.length) - CHART.pitch / 2;
    const prefix = pitch >= 68 ? "executor " : "";
    const now = `M0 ${yOf(sent - first - 1) + 8}H${width}`;
    byId("messages").replaceChildren(
      svg(
        "svg",
        { viewBox: `0 0 ${width} ${height}` },
        drawLifeline("driver", CHART.left, height),
        ...parties.map((party, at) =>
          drawLifeline(`${prefix}${party}`, xOf(party), height, pitch < 40 && at % 2 === 1),
        ),
        svg("path", { class: "now", d: now }),
        ...rows.map((row, at) =>
          drawMessage(this.#run, row, { x: xOf(executor[row]), y: yOf(at) }, t),
        ),
      ),
    );
  }
}
