import { countWhile } from "./columns.js";
import { FACT, NONE } from "./run.js";

/** More waiting stages stay in their order of entry, which costs nothing. */
const MAX_SORTED = 1000;

/**
 * What holds at the playhead.
 * @typedef {object} Snapshot
 * @property {number[][]} facts Their rows, by kind.
 * @property {number} shuffles How many are registered.
 * @property {Float64Array} available By shuffle.
 * @property {number} attempts How many stage attempts have been submitted.
 */

/**
 * @param {import("./run.js").Run} run
 * @param {import("./playhead.js").Playhead} playhead
 * @returns {Snapshot}
 */
export function takeSnapshot(run, playhead) {
  const { kind, subject, count, from, span, fromStep, stepSpan, length } = run.facts;
  const facts = Object.values(FACT).map(() => /** @type {number[]} */ ([]));
  const available = new Float64Array(run.shuffles.length);
  let attempts = 0;
  for (let row = 0; row < length && from[row] <= playhead.t; row++) {
    if (fromStep[row] > playhead.steps) continue;
    if (kind[row] === FACT.running) attempts++;
    const over = playhead.hasReached(from[row] + span[row], fromStep[row] + stepSpan[row]);
    if (over && span[row] !== NONE) continue;
    facts[kind[row]].push(row);
    if (kind[row] === FACT.mapStatus) available[subject[row]] += count[row];
  }
  const waiting = facts[FACT.waiting];
  if (waiting.length <= MAX_SORTED) waiting.sort((a, b) => subject[a] - subject[b]);
  const shuffles = countWhile(run.shuffles.length, (row) =>
    playhead.hasReached(run.shuffles.from[row], run.shuffles.fromStep[row]),
  );
  return { facts, shuffles, available, attempts: Math.min(attempts, run.attempts.length) };
}

/**
 * The stages that matter most just now: those running, failed or waiting, or else the latest.
 * @param {import("./run.js").Run} run
 * @param {Snapshot} snapshot
 * @param {number} limit
 */
export function stagesInPlay(run, snapshot, limit) {
  const members = [FACT.running, FACT.failed, FACT.waiting].flatMap((kind) =>
    snapshot.facts[kind].slice(0, limit).map((row) => run.facts.subject[row]),
  );
  const latest = run.attempts.stage[Math.max(0, snapshot.attempts - 1)] ?? 0;
  return [...new Set(members.length > 0 ? members : [latest])].slice(0, limit);
}
