// Where each row of the timeline lies, in CSS pixels.
import { rowsBetween } from "./columns.js";

export const GUTTER = 132;
export const RIGHT_MARGIN = 14;
export const AXIS_HEIGHT = 34;
export const PATH_HEIGHT = 16;
export const GROUP_GAP = 6;

const BODY_HEIGHT = 400;
const MAX_STAGE_LANES = 12;

/**
 * An executor's lanes or, if the run is aggregated, one band for several executors.
 * @typedef {object} Group
 * @property {number} top Within the part that scrolls.
 * @property {number} height
 * @property {number} executor The row of the first.
 * @property {string} label
 * @property {string} detail
 * @property {number[][]} lanes Rows of `tasks` or of `load`, in order of time.
 */

/**
 * @typedef {object} Layout
 * @property {number} stagesTop
 * @property {number} stageHeight
 * @property {number[][]} stageLanes Rows of `attempts`, in order of time.
 * @property {number[]} legs
 * @property {number} bodyTop
 * @property {number} bodyHeight
 * @property {number} laneHeight
 * @property {Group[]} groups
 */

/** @typedef {import("./run.js").Run} Run */

/** @param {number} count */
function emptyLanes(count) {
  return Array.from({ length: count }, () => /** @type {number[]} */ ([]));
}

/** @param {Run} run */
function executorGroups({ executors, tasks }) {
  const groups = rowsBetween(0, executors.length).map((executor) => ({
    executor,
    label: `executor ${executors.id[executor]}`,
    detail: `host${executors.host[executor]}`,
    lanes: emptyLanes(executors.lanes[executor]),
  }));
  for (let row = 0; row < tasks.length; row++) {
    groups[tasks.executor[row]].lanes[tasks.lane[row]].push(row);
  }
  return groups;
}

/** @param {Run} run */
function bandGroups({ executors, load, executorsPerBand }) {
  const groups = rowsBetween(0, Math.ceil(executors.length / executorsPerBand)).map((band) => {
    const executor = band * executorsPerBand;
    const first = executors.id[executor];
    const last = executors.id[Math.min(executor + executorsPerBand, executors.length) - 1];
    const label = first === last ? `executor ${first}` : `executors ${first}–${last}`;
    return { executor, label, detail: "", lanes: emptyLanes(1) };
  });
  for (let row = 0; row < load.length; row++) groups[load.band[row]].lanes[0].push(row);
  return groups;
}

/** @param {Run} run */
function laneAttempts({ attempts }) {
  const count = attempts.lane.reduce((most, lane) => Math.max(most, lane + 1), 1);
  const lanes = emptyLanes(Math.min(count, MAX_STAGE_LANES));
  for (let row = 0; row < attempts.length; row++) lanes[attempts.lane[row]]?.push(row);
  return lanes;
}

/**
 * @param {Run} run
 * @returns {Layout}
 */
export function layOutTimeline(run) {
  const unplaced = run.executorsPerBand > 0 ? bandGroups(run) : executorGroups(run);
  const laneCount = unplaced.reduce((sum, { lanes }) => sum + lanes.length, 0);
  const gap = unplaced.length > 16 ? 1 : GROUP_GAP;
  const roomy = Math.floor((BODY_HEIGHT - gap * unplaced.length) / laneCount);
  const laneHeight = Math.max(3, Math.min(22, roomy));
  let bodyHeight = 0;
  const groups = unplaced.map((group) => {
    const placed = { ...group, top: bodyHeight, height: group.lanes.length * laneHeight };
    bodyHeight += placed.height + gap;
    return placed;
  });

  const stageLanes = laneAttempts(run);
  const stagesTop = AXIS_HEIGHT + PATH_HEIGHT + GROUP_GAP;
  const stageHeight = stageLanes.length > 5 ? 7 : 16;
  const bodyTop = stagesTop + stageLanes.length * stageHeight + 2 * GROUP_GAP;
  const legs = rowsBetween(0, run.legs.length);
  return { stagesTop, stageHeight, stageLanes, legs, bodyTop, bodyHeight, laneHeight, groups };
}
