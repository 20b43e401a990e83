import { countWhile } from "./columns.js";

/** @typedef {import("./run.js").Run} Run */

/** The chosen instant. Many steps can share one, so it also counts the steps taken so far. */
export class Playhead {
  t = 0;
  steps = 0;
  #run;
  /** @type {(() => void)[]} */
  #listeners = [];

  /** @param {Run} run */
  constructor(run) {
    this.#run = run;
  }

  /** @param {() => void} listener */
  onMove(listener) {
    this.#listeners.push(listener);
  }

  /**
   * Goes to where everything at `t` has happened.
   * @param {number} t
   */
  seek(t) {
    const { steps, end } = this.#run;
    const time = Math.max(0, Math.min(end, Math.round(t)));
    this.#move(
      time,
      countWhile(steps.length, (step) => steps[step].t <= time),
    );
  }

  /** @param {number} step */
  seekStep(step) {
    this.#move(this.#run.steps[step].t, step + 1);
  }

  /**
   * Goes to the nearest step before or after that passes the test, or else to that end of the run.
   * @param {1 | -1} direction
   * @param {(step: import("./run.js").Step) => boolean} [wanted]
   */
  step(direction, wanted = () => true) {
    const { steps, end } = this.#run;
    const latest = this.steps - 1;
    const pastLatest = steps[latest]?.t < this.t;
    let step = direction < 0 && pastLatest ? latest : latest + direction;
    while (steps[step] && !wanted(steps[step])) step += direction;
    if (steps[step]) this.seekStep(step);
    else if (direction > 0) this.seek(end);
    else this.rewind();
  }

  rewind() {
    this.#move(0, 0);
  }

  /**
   * @param {number} t
   * @param {number} steps
   */
  hasReached(t, steps) {
    return t <= this.t && steps <= this.steps;
  }

  /**
   * @param {number} t
   * @param {number} steps
   */
  #move(t, steps) {
    this.t = t;
    this.steps = steps;
    for (const listener of this.#listeners) listener();
  }
}
