import { Brush } from "./brush.js";
import { countWhile } from "./columns.js";
import { formatTime, roundTimeStep, timeResolution } from "./format.js";
import { NONE, endOf, stageColour, stageOfTask, taskName } from "./run.js";
import { AXIS_HEIGHT, GROUP_GAP, GUTTER, PATH_HEIGHT, RIGHT_MARGIN } from "./timeline-layout.js";

const PIXELS_PER_TICK = 110;
/** Narrower bars get no gap, label or detail, and neighbours that look alike are joined. */
const NARROW = 3;
/** With more faults in sight, their lines would hide the tasks. */
const MAX_FAULT_LINES = 12;

/** @typedef {import("./brush.js").Box} Box */
/** @typedef {import("./run.js").Columns<"from" | "span"> & { wasted?: Float64Array }} Spans */

/** Paints one frame of the timeline. */
export class TimelinePainter {
  /**
   * @param {import("./run.js").Run} run
   * @param {import("./timeline-layout.js").Layout} layout
   * @param {import("./viewport.js").Viewport} viewport
   * @param {CanvasRenderingContext2D} context
   * @param {{ width: number, height: number, scrolled: number }} frame
   */
  constructor(run, layout, viewport, context, frame) {
    this.run = run;
    this.layout = layout;
    this.viewport = viewport;
    this.frame = frame;
    this.brush = new Brush(context);
    this.plotWidth = frame.width - GUTTER - RIGHT_MARGIN;
  }

  paint() {
    const { layout, frame, brush } = this;
    let labelledUntil = 0;
    const shown = layout.groups
      .map((group) => ({ group, y: layout.bodyTop + group.top - frame.scrolled }))
      .filter(({ group, y }) => y + group.height > layout.bodyTop && y < frame.height);
    for (const { group, y } of shown) {
      this.#paintGroup(group, y);
      if (y < labelledUntil) continue;
      labelledUntil = y + 13;
      const middle = y + Math.min(group.height, 22) / 2;
      brush.text(group.label, 0, middle, "--ink");
      brush.text(group.detail, GUTTER - 8, middle, "--faint", "right");
    }
    brush.fill({ x: 0, y: 0, width: frame.width, height: layout.bodyTop - 4 }, "--card");
    this.#paintAxis();
    this.#paintPath();
    this.#paintStages();
    this.#paintFaults(shown);
  }

  /** @param {number} t */
  #x(t) {
    const share = (t - this.viewport.from) / this.viewport.span;
    return GUTTER + Math.max(0, Math.min(1, share)) * this.plotWidth;
  }

  /**
   * @param {number} from
   * @param {number} to
   * @param {number} y
   * @param {number} height
   */
  #box(from, to, y, height) {
    const x = this.#x(from);
    return { x, y, width: this.#x(to) - x, height };
  }

  /**
   * Visits the bars of a lane that are in sight, but not those within a pixel that is painted.
   * @param {Spans} table
   * @param {number[]} rows
   * @param {number} y
   * @param {number} height
   * @param {(row: number, box: Box) => void} visit
   */
  #eachBar(table, rows, y, height, visit) {
    const { run, viewport } = this;
    let at = countWhile(rows.length, (index) => endOf(run, table, rows[index]) < viewport.from);
    for (let painted = 0; at < rows.length && table.from[rows[at]] <= viewport.to; at++) {
      const box = this.#box(table.from[rows[at]], endOf(run, table, rows[at]), y, height);
      if (box.x + box.width < painted && !table.wasted?.[rows[at]]) continue;
      painted = box.x + 1;
      box.width = box.width > NARROW ? box.width - 1 : Math.max(box.width, 1);
      visit(rows[at], box);
    }
  }

  #paintAxis() {
    const { viewport, brush, layout } = this;
    const step = roundTimeStep((viewport.span * PIXELS_PER_TICK) / this.plotWidth);
    const first = Math.ceil(viewport.from / step) * step;
    // Far into a run, close instants read alike. Those are told from the first.
    const relative = step < timeResolution(first);
    for (let t = first; t <= viewport.to; t += step) {
      const x = Math.round(this.#x(t));
      const text = relative && t > first ? `+${formatTime(t - first)}` : formatTime(t);
      brush.fill({ x, y: 4, width: 1, height: layout.bodyTop - 10 }, "--line");
      if (x < this.frame.width - 50) brush.text(text, x + 5, 11, "--faint");
    }
  }

  #paintPath() {
    const { run, brush } = this;
    brush.text("critical path", 0, AXIS_HEIGHT + PATH_HEIGHT / 2, "--faint");
    this.#eachBar(run.legs, this.layout.legs, AXIS_HEIGHT, PATH_HEIGHT, (row, box) => {
      const stage = run.legs.stage[row];
      if (stage === NONE) return brush.thread(box, "--faint");
      this.#paintBar(box, stage, run.legs.wasted[row] > 0, () => run.stageNames[stage]);
      this.#underline(box);
    });
  }

  #paintStages() {
    const { run, brush } = this;
    const { stagesTop, stageHeight, stageLanes } = this.layout;
    const { stage, number, failed } = run.attempts;
    brush.text("stages", 0, stagesTop + 8, "--faint");
    stageLanes.forEach((rows, lane) => {
      const y = stagesTop + lane * stageHeight;
      this.#eachBar(run.attempts, rows, y, stageHeight - 1, (row, box) => {
        const name = run.stageNames[stage[row]];
        const roomy = box.width > (name.length + 14) * 6;
        const label = () => (number[row] > 0 && roomy ? `${name}, attempt ${number[row]}` : name);
        this.#paintBar(box, stage[row], false, label);
        if (failed[row]) brush.cross(box);
      });
    });
    const y = this.layout.bodyTop - GROUP_GAP;
    brush.fill({ x: 0, y, width: this.frame.width - RIGHT_MARGIN, height: 1 }, "--line");
  }

  /**
   * @param {Box} box
   * @param {number} stage
   * @param {boolean} wasted
   * @param {() => string} label
   */
  #paintBar(box, stage, wasted, label) {
    if (wasted) this.brush.wasted(box);
    else this.brush.fill(box, stageColour(stage));
    this.brush.label(box, label);
  }

  /** @param {Box} box */
  #underline(box) {
    const height = box.height >= 8 ? 2 : 1;
    this.brush.fill({ ...box, y: box.y + box.height - height, height }, "--ink");
  }

  /**
   * @param {import("./timeline-layout.js").Group} group
   * @param {number} y
   */
  #paintGroup({ executor, height, lanes }, y) {
    const { run, brush } = this;
    const { laneHeight } = this.layout;
    const alone = run.executorsPerBand <= 1;
    const gone = alone ? run.executors.gone[executor] : NONE;
    const added = alone ? run.executors.added[executor] : 0;
    brush.fill(this.#box(added, gone === NONE ? run.end : gone, y, height), "--lane");
    if (gone !== NONE) brush.hatch(this.#box(gone, run.end, y, height), "--line");
    lanes.forEach((rows, lane) => {
      const top = y + lane * laneHeight;
      if (top + laneHeight < this.layout.bodyTop || top > this.frame.height) return;
      if (run.executorsPerBand > 0) this.#paintLoad(rows, top, laneHeight);
      else this.#paintTasks(rows, top, laneHeight > 4 ? laneHeight - 1 : laneHeight);
    });
    if (gone === NONE) return;
    const bars = run.executorsPerBand > 0 ? run.load : run.tasks;
    const lastBars = lanes.flatMap((rows) => rows.slice(-1));
    const idleFrom = Math.max(gone, ...lastBars.map((row) => endOf(run, bars, row)));
    const reason = () => `gone: ${run.words.loss[run.executors.reason[executor]]}`;
    brush.label(this.#box(idleFrom, run.end, y, Math.min(height, 22)), reason, "--faint");
  }

  /**
   * @param {number[]} rows
   * @param {number} y
   * @param {number} height
   */
  #paintTasks(rows, y, height) {
    const { run, brush } = this;
    const { tasks } = run;
    const joined = { x: 0, y, width: 0, height, stage: 0 };
    const flush = () => {
      if (joined.width > 0) brush.fill(joined, stageColour(joined.stage));
      joined.width = 0;
    };
    this.#eachBar(tasks, rows, y, height, (row, box) => {
      const stage = stageOfTask(run, row);
      const plain = box.width < NARROW - 1 && !tasks.wasted[row];
      if (!plain || stage !== joined.stage || box.x > joined.x + joined.width + 0.5) flush();
      if (!plain) return this.#paintTask(row, box);
      if (joined.width === 0) Object.assign(joined, { x: box.x, stage });
      joined.width = box.x + box.width - joined.x;
    });
    flush();
  }

  /**
   * @param {number} row
   * @param {Box} box
   */
  #paintTask(row, box) {
    const { run, brush } = this;
    const { from, fetchAfter, fetchSpan, wasted, failed, critical } = run.tasks;
    const stage = stageOfTask(run, row);
    const fetchFrom = from[row] + fetchAfter[row];
    const fetch = this.#box(fetchFrom, fetchFrom + fetchSpan[row], box.y, box.height);
    const waits = fetch.width >= 1;
    this.#paintBar(box, stage, wasted[row] > 0, () => (waits ? "" : taskName(run, row)));
    if (waits) {
      brush.thread(fetch, wasted[row] ? "--bad" : "--faint");
      const x = fetch.x + fetch.width;
      brush.label({ ...box, x, width: box.x + box.width - x }, () => taskName(run, row));
    }
    if (critical[row]) this.#underline(box);
    if (failed[row] && box.height >= 6) brush.cross(box);
  }

  /**
   * A band's bars are as tall as its cores are busy.
   * @param {number[]} rows
   * @param {number} y
   * @param {number} height
   */
  #paintLoad(rows, y, height) {
    const { load } = this.run;
    this.#eachBar(load, rows, y, height, (row, { x, width }) => {
      /** @param {number} tall */
      const column = (tall) => ({ x, y: y + height - tall, width: width + 1, height: tall });
      const busy = Math.max(1, (height * load.busy[row]) / 100);
      this.brush.fill(column(busy), stageColour(load.stage[row]));
      this.brush.wasted(column((height * load.wasted[row]) / 100));
    });
  }

  /** @param {{ group: import("./timeline-layout.js").Group, y: number }[]} shown */
  #paintFaults(shown) {
    const { run, viewport, brush } = this;
    const faults = run.faults.filter(({ t }) => t >= viewport.from && t <= viewport.to);
    if (run.faults.length > 0) brush.text("faults", 0, AXIS_HEIGHT - 8, "--faint");
    // The failed task shows where a fault struck it, so those faults get only a small mark.
    for (const { t, task } of faults)
      brush.pointer(this.#x(t), AXIS_HEIGHT - 2, task === NONE ? 10 : 5);
    const larger = faults.filter(({ task }) => task === NONE);
    if (larger.length > MAX_FAULT_LINES) return;
    for (const { t, executor, host } of larger) {
      const x = this.#x(t);
      brush.stroke(`M${x} ${AXIS_HEIGHT}V${this.frame.height}`, "--bad", 1, [2, 3]);
      for (const { group, y } of run.executorsPerBand > 1 ? [] : shown) {
        const { id, host: hostOf } = run.executors;
        const hit =
          executor === NONE ? hostOf[group.executor] === host : id[group.executor] === executor;
        const top = Math.max(y, this.layout.bodyTop);
        if (hit) brush.stroke(`M${x} ${top}V${y + group.height}`, "--bad", 2.5);
      }
    }
  }
}
