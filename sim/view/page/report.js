import { wireControls } from "./controls.js";
import { byId } from "./dom.js";
import { showDriver } from "./driver.js";
import { StageGraph } from "./graph.js";
import { MessageChart } from "./messages.js";
import { Playhead } from "./playhead.js";
import { NONE, loadRun } from "./run.js";
import { takeSnapshot } from "./snapshot.js";
import { showStory } from "./story.js";
import { Timeline } from "./timeline.js";
import { showVerdict } from "./verdict.js";
import { Viewport } from "./viewport.js";

function startReport() {
  const run = loadRun();
  const playhead = new Playhead(run);
  const viewport = new Viewport(run.end);
  const graph = new StageGraph(run);
  const chart = new MessageChart(run);
  let chosenExecutor = NONE;

  const showInstant = () => {
    const snapshot = takeSnapshot(run, playhead);
    graph.show(snapshot, playhead.t);
    showDriver(run, snapshot, playhead.t, chosenExecutor);
    showStory(run, playhead);
    chart.show(playhead.t);
  };

  const chooser = /** @type {HTMLSelectElement} */ (byId("executor"));
  const talkers = [...new Set(run.messages.executor)].sort((a, b) => a - b);
  for (const id of talkers) chooser.add(new Option(`executor ${id}`, `${id}`));
  chooser.addEventListener("change", () => {
    chosenExecutor = Number(chooser.value);
    chart.follow(chosenExecutor);
    showInstant();
  });

  byId("whole-graph").addEventListener("change", showInstant);
  if (run.stepsLeftOut) byId("steps-left-out").append(`Left out: ${run.stepsLeftOut}.`);
  showVerdict(run, playhead);
  wireControls(run, playhead, viewport);
  new Timeline(run, playhead, viewport);
  playhead.onMove(showInstant);
  playhead.seek(0);
}

startReport();
