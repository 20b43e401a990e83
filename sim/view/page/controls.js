import { byId } from "./dom.js";
import { formatTime } from "./format.js";

/** How long playing takes to cross the part of the run that the timeline shows. */
const PLAY_MILLISECONDS = 20_000;
const ZOOM_FACTOR = 2;

/** @typedef {import("./playhead.js").Playhead} Playhead */
/** @typedef {import("./viewport.js").Viewport} Viewport */

/**
 * @param {number} end
 * @param {Playhead} playhead
 * @param {Viewport} viewport
 */
function makePlayer(end, playhead, viewport) {
  const button = byId("play");
  let frame = 0;
  const pause = () => {
    cancelAnimationFrame(frame);
    frame = 0;
    button.textContent = "Play";
  };
  const play = () => {
    if (playhead.t >= end) playhead.rewind();
    let before = performance.now();
    const advance = () => {
      const elapsed = performance.now() - before;
      before += elapsed;
      playhead.seek(playhead.t + Math.max(1, (viewport.span * elapsed) / PLAY_MILLISECONDS));
      if (playhead.t < end) frame = requestAnimationFrame(advance);
      else pause();
    };
    frame = requestAnimationFrame(advance);
    button.textContent = "Pause";
  };
  return { pause, toggle: () => (frame ? pause() : play()) };
}

/**
 * The slider, the buttons and the keys.
 * @param {import("./run.js").Run} run
 * @param {Playhead} playhead
 * @param {Viewport} viewport
 */
export function wireControls(run, playhead, viewport) {
  const slider = /** @type {HTMLInputElement} */ (byId("slider"));
  const player = makePlayer(run.end, playhead, viewport);
  /** @param {1 | -1} direction */
  const stepper = (direction) => (/** @type {MouseEvent | KeyboardEvent} */ event) => {
    player.pause();
    playhead.step(direction, ({ kind }) => !event.shiftKey || kind !== "routine");
  };
  const zoomIn = () => viewport.zoom(1 / ZOOM_FACTOR, playhead.t);
  const zoomOut = () => viewport.zoom(ZOOM_FACTOR, playhead.t);
  const fit = () => viewport.fit();

  slider.max = `${run.end}`;
  slider.addEventListener("input", () => playhead.seek(slider.valueAsNumber));
  byId("back").addEventListener("click", stepper(-1));
  byId("forward").addEventListener("click", stepper(1));
  byId("play").addEventListener("click", player.toggle);
  byId("zoom-in").addEventListener("click", zoomIn);
  byId("zoom-out").addEventListener("click", zoomOut);
  byId("zoom-fit").addEventListener("click", fit);

  /** @type {Record<string, (event: KeyboardEvent) => void>} */
  const keys = {
    ArrowLeft: stepper(-1),
    ArrowRight: stepper(1),
    Home: () => playhead.rewind(),
    End: () => playhead.seek(run.end),
    " ": player.toggle,
    "+": zoomIn,
    "=": zoomIn,
    "-": zoomOut,
    0: fit,
  };
  document.addEventListener("keydown", (event) => {
    const action = keys[event.key];
    const forTheBrowser = event.ctrlKey || event.metaKey || event.altKey;
    if (!action || forTheBrowser || event.target instanceof HTMLSelectElement) return;
    event.preventDefault();
    action(event);
  });

  playhead.onMove(() => {
    slider.valueAsNumber = playhead.t;
    slider.setAttribute("aria-valuetext", formatTime(playhead.t));
    byId("clock").textContent = formatTime(playhead.t);
  });
}
