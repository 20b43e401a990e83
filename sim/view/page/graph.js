import { rowsBetween } from "./columns.js";
import { byId, svg } from "./dom.js";
import { countOf, shorten } from "./format.js";
import { layOutGraph, neighbourhood } from "./graph-layout.js";
import { FACT, NONE, endOf, stageStyle } from "./run.js";
import { stagesInPlay } from "./snapshot.js";

const NODE = { width: 148, height: 46, columnPitch: 184, rowPitch: 60, margin: 4 };
/** A run with more stages shows only those near the ones in play. */
const NEARBY = { steps: 3, stages: 15 };
const MAX_WHOLE_GRAPH = 500;
const LEAST_SCALE = 0.7;

/** @typedef {import("./snapshot.js").Snapshot} Snapshot */
/** @typedef {{ x: number, y: number }} Point */

/**
 * @param {Point} parent
 * @param {Point} reader
 */
function drawEdge(parent, reader) {
  const [fromY, toY] = [parent.y + NODE.height / 2, reader.y + NODE.height / 2];
  const bend = reader.x - (NODE.columnPitch - NODE.width);
  const curve = `C${bend + 18} ${fromY} ${bend + 10} ${toY} ${reader.x - 6} ${toY}`;
  const d = `M${parent.x + NODE.width} ${fromY}H${bend}${curve}h5m-5-4l5 4l-5 4`;
  return svg("path", { class: "edge", d });
}

/**
 * @param {number[]} stages
 * @param {number[][]} parents
 */
function placeNodes(stages, parents) {
  const { margin, columnPitch, rowPitch } = NODE;
  return new Map(
    Array.from(layOutGraph(stages, parents), ([stage, { column, row }]) => [
      stage,
      { x: margin + column * columnPitch, y: margin + row * rowPitch },
    ]),
  );
}

/**
 * @param {Point | undefined} node
 * @param {number} scale
 */
function centreOn(node, scale) {
  if (!node) return;
  const frame = byId("graph");
  frame.scrollTo(
    (node.x + NODE.width / 2) * scale - frame.clientWidth / 2,
    (node.y + NODE.height / 2) * scale - frame.clientHeight / 2,
  );
}

/** The stage graph, with each stage as it stands at the playhead. */
export class StageGraph {
  #run;
  #neighbours;
  #shuffleOf;
  #whole = /** @type {HTMLInputElement} */ (byId("whole-graph"));
  #centred = NONE;

  /** @param {import("./run.js").Run} run */
  constructor(run) {
    this.#run = run;
    this.#neighbours = run.stageParents.map((parents) => [...parents]);
    run.stageParents.forEach((parents, stage) => {
      for (const parent of parents) this.#neighbours[parent].push(stage);
    });
    this.#shuffleOf = new Map(Array.from(run.shuffles.stage, (stage, row) => [stage, row]));
    this.#whole.checked = run.stages.length <= NEARBY.stages;
    byId("graph-choice").hidden = this.#whole.checked || run.stages.length > MAX_WHOLE_GRAPH;
    this.#whole.addEventListener("input", () => (this.#centred = NONE));
  }

  /**
   * @param {Snapshot} snapshot
   * @param {number} t
   */
  show(snapshot, t) {
    const run = this.#run;
    const count = run.stages.length;
    const inPlay = stagesInPlay(run, snapshot, NEARBY.stages / 3);
    const stages = this.#whole.checked
      ? rowsBetween(0, count)
      : neighbourhood(inPlay, this.#neighbours, NEARBY);
    const points = placeNodes(stages, run.stageParents);
    const width = Math.max(...Array.from(points.values(), ({ x }) => x)) + NODE.width + NODE.margin;
    const height =
      Math.max(...Array.from(points.values(), ({ y }) => y)) + NODE.height + NODE.margin;
    const style = `max-width: ${width}px; min-width: ${width * LEAST_SCALE}px`;
    const picture = svg("svg", { viewBox: `0 0 ${width} ${height}`, style });
    for (const [stage, point] of points) {
      const parents = run.stageParents[stage].flatMap((parent) => points.get(parent) ?? []);
      picture.prepend(...parents.map((parent) => drawEdge(parent, point)));
      picture.append(this.#drawNode(stage, point, snapshot, t));
    }
    byId("graph").replaceChildren(picture);
    if (inPlay[0] !== this.#centred) centreOn(points.get(inPlay[0]), picture.clientWidth / width);
    this.#centred = inPlay[0];
    byId("graph-note").textContent =
      stages.length < count ? `${stages.length} of ${count} stages, around those in play` : "";
  }

  /**
   * @param {number} stage
   * @param {Snapshot} snapshot
   * @param {number} t
   * @param {boolean} gaps Whether its shuffle lacks outputs.
   */
  #status(stage, snapshot, t, gaps) {
    const { facts, attempts } = this.#run;
    const set = /** @type {const} */ (["failed", "running", "waiting"]).find((name) =>
      snapshot.facts[FACT[name]].some((row) => facts.subject[row] === stage),
    );
    if (set) return set === "failed" ? "to resubmit" : set;
    const latest = attempts.stage.subarray(0, snapshot.attempts).lastIndexOf(stage);
    if (latest < 0 || endOf(this.#run, attempts, latest) > t) return "not begun";
    if (attempts.failed[latest]) return "failed";
    return gaps ? "has gaps" : "done";
  }

  /**
   * @param {number} stage
   * @param {Point} point
   * @param {Snapshot} snapshot
   * @param {number} t
   */
  #drawNode(stage, { x, y }, snapshot, t) {
    const name = this.#run.stageNames[stage];
    const partitions = this.#run.stages.partitions[stage];
    const shuffle = this.#shuffleOf.get(stage);
    const available = shuffle === undefined ? partitions : snapshot.available[shuffle];
    const status = this.#status(stage, snapshot, t, available < partitions);
    const size = shuffle === undefined ? countOf(partitions, "task") : `${available}/${partitions}`;
    const { width, height } = NODE;
    return svg(
      "g",
      { "data-status": status, transform: `translate(${x} ${y})`, style: stageStyle(stage) },
      svg("title", {}, `${name}\n${this.#run.stageDescriptions[stage]}`.trim()),
      svg("rect", { class: "node", width, height, rx: 7 }),
      svg("rect", { class: "tab", x: 9, y: 11, width: 9, height: 9, rx: 2 }),
      svg("text", { x: 24, y: 20, class: "name" }, shorten(name, 17)),
      svg("text", { x: 9, y: 37, class: "status" }, status),
      svg("text", { x: width - 9, y: 37, class: "size" }, size),
    );
  }
}
