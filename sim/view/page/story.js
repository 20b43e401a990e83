import { rowsBetween } from "./columns.js";
import { byId, html } from "./dom.js";
import { formatInstant } from "./format.js";

const STEPS_BEFORE = 7;
const STEPS_SHOWN = 15;

/**
 * The steps around the playhead, in the words of `stagesim explain`.
 * @param {import("./run.js").Run} run
 * @param {import("./playhead.js").Playhead} playhead
 */
export function showStory({ steps }, playhead) {
  const latest = playhead.steps - 1;
  const first = Math.max(0, Math.min(latest - STEPS_BEFORE, steps.length - STEPS_SHOWN));
  const items = rowsBetween(first, Math.min(steps.length, first + STEPS_SHOWN)).map((step) => {
    const { t, text, kind, lesson } = steps[step];
    const words = html("span", {}, text, lesson ? html("small", {}, lesson) : "");
    const when = step === latest ? "latest" : step > latest ? "future" : "past";
    const look = { class: `row ${kind} ${when}` };
    const button = html("button", look, html("time", {}, formatInstant(t)), words);
    button.addEventListener("click", () => playhead.seekStep(step));
    return html("li", {}, button);
  });
  byId("story").replaceChildren(...items);
  byId("latest-step").textContent = steps[latest]?.text ?? "Nothing has happened yet.";
  byId("story-note").textContent = `step ${playhead.steps} of ${steps.length}`;
}
