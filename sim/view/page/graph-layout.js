// Places stages in columns, each as close before its readers as it can stand.

/** @typedef {{ column: number, row: number }} Place */

/**
 * @param {number[]} stages A few hundred at most.
 * @param {number[][]} parents Of every stage of the run.
 * @returns {Map<number, Place>}
 */
export function layOutGraph(stages, parents) {
  const readers = new Map(
    stages.map((stage) => [stage, stages.filter((other) => parents[other].includes(stage))]),
  );
  /** @type {Map<number, Place>} */
  const places = new Map();
  /** @type {number[]} */
  const nextFreeRow = [];
  let lastRow = -1;

  /**
   * Counts columns from the right, for now.
   * @param {number} stage
   */
  const place = (stage) => {
    const placed = (readers.get(stage) ?? []).map((reader) => places.get(reader));
    if (places.has(stage) || !placed.every((reader) => reader !== undefined)) return;
    const column = Math.max(-1, ...placed.map((reader) => reader.column)) + 1;
    const wanted = placed.length > 0 ? Math.min(...placed.map(({ row }) => row)) : lastRow + 1;
    // An edge that skips columns needs a row of its own in each.
    const crossed = Math.min(column, ...placed.map((reader) => reader.column + 1));
    const row = Math.max(wanted, ...nextFreeRow.slice(crossed, column + 1));
    for (let at = crossed; at <= column; at++) nextFreeRow[at] = row + 1;
    lastRow = Math.max(lastRow, row);
    places.set(stage, { column, row });
    parents[stage].filter((parent) => readers.has(parent)).forEach(place);
  };
  stages.forEach(place);

  for (const spot of places.values()) spot.column = nextFreeRow.length - 1 - spot.column;
  return places;
}

/**
 * The seeds and the stages nearest to them, ascending.
 * @param {number[]} seeds
 * @param {number[][]} neighbours
 * @param {{ steps: number, stages: number }} limits
 */
export function neighbourhood(seeds, neighbours, limits) {
  const distances = new Map(seeds.map((stage) => [stage, 0]));
  for (const [stage, distance] of distances) {
    if (distance === limits.steps) break;
    for (const next of neighbours[stage]) {
      if (distances.size >= limits.stages) break;
      if (!distances.has(next)) distances.set(next, distance + 1);
    }
  }
  return [...distances.keys()].sort((a, b) => a - b);
}
