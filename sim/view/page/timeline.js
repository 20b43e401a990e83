import { byId, html } from "./dom.js";
import { GUTTER, RIGHT_MARGIN, layOutTimeline } from "./timeline-layout.js";
import { TimelinePainter } from "./timeline-painter.js";
import { tipAt } from "./timeline-tips.js";

const MAX_BODY_HEIGHT = 420;
/** A pointer that moves fewer pixels than this has clicked, not dragged. */
const CLICK_SLACK = 5;

/** The timeline's canvas, and what the pointer does on it. */
export class Timeline {
  #run;
  #playhead;
  #viewport;
  #layout;
  #scroller = byId("timeline");
  #canvas = /** @type {HTMLCanvasElement} */ (byId("canvas"));
  #width = 0;
  #paintDue = false;
  /** @type {number | undefined} */
  #pressedAt;

  /**
   * @param {import("./run.js").Run} run
   * @param {import("./playhead.js").Playhead} playhead
   * @param {import("./viewport.js").Viewport} viewport
   */
  constructor(run, playhead, viewport) {
    this.#run = run;
    this.#playhead = playhead;
    this.#viewport = viewport;
    this.#layout = layOutTimeline(run);
    const { bodyTop, bodyHeight } = this.#layout;
    const height = `${bodyTop + Math.min(bodyHeight, MAX_BODY_HEIGHT)}px`;
    this.#scroller.style.height = this.#canvas.style.height = height;
    byId("timeline-extent").style.height = `${bodyTop + bodyHeight}px`;
    if (bodyHeight > MAX_BODY_HEIGHT) byId("timeline-hint").append(", scroll for more executors");

    const repaint = () => this.#requestPaint();
    viewport.onChange = repaint;
    this.#scroller.addEventListener("scroll", repaint);
    new ResizeObserver(repaint).observe(this.#scroller);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);
    playhead.onMove(() => {
      viewport.reveal(playhead.t);
      this.#placeCursor();
    });
    this.#listenToPointer();
    this.#paint();
  }

  get #microsPerPixel() {
    return this.#viewport.span / (this.#width - GUTTER - RIGHT_MARGIN);
  }

  /** @param {number} x */
  #timeAt(x) {
    return this.#viewport.from + Math.max(0, x - GUTTER) * this.#microsPerPixel;
  }

  #requestPaint() {
    if (!this.#paintDue) requestAnimationFrame(() => this.#paint());
    this.#paintDue = true;
  }

  #paint() {
    const canvas = this.#canvas;
    const { clientWidth: width, clientHeight: height } = canvas;
    this.#paintDue = false;
    if (width <= GUTTER + RIGHT_MARGIN) return;
    this.#width = width;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.scale(devicePixelRatio, devicePixelRatio);
    const frame = { width, height, scrolled: this.#scroller.scrollTop };
    new TimelinePainter(this.#run, this.#layout, this.#viewport, context, frame).paint();
    this.#placeCursor();
  }

  #placeCursor() {
    const { t } = this.#playhead;
    const cursor = byId("cursor");
    cursor.hidden = t < this.#viewport.from || t > this.#viewport.to;
    cursor.style.left = `${GUTTER + (t - this.#viewport.from) / this.#microsPerPixel}px`;
  }

  #listenToPointer() {
    const canvas = this.#canvas;
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      this.#pressedAt = event.offsetX;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (this.#pressedAt === undefined) this.#showTip(event);
      else this.#showSelection(this.#pressedAt, event.offsetX);
    });
    canvas.addEventListener("pointerup", (event) => this.#release(event.offsetX));
    canvas.addEventListener("lostpointercapture", () => {
      this.#pressedAt = undefined;
      byId("selection").hidden = true;
    });
    canvas.addEventListener("pointerleave", () => (byId("tip").hidden = true));
    canvas.addEventListener("dblclick", () => this.#viewport.fit());
    canvas.addEventListener("wheel", (event) => this.#turnWheel(event), { passive: false });
  }

  /** @param {number} x */
  #release(x) {
    if (this.#pressedAt === undefined) return;
    const pixels = Math.abs(x - this.#pressedAt);
    const from = this.#timeAt(Math.min(x, this.#pressedAt));
    if (pixels < CLICK_SLACK) this.#playhead.seek(from);
    else this.#viewport.show(from, this.#timeAt(Math.max(x, this.#pressedAt)) - from);
  }

  /**
   * A plain turn of the wheel is left to scroll the page.
   * @param {WheelEvent} event
   */
  #turnWheel(event) {
    const viewport = this.#viewport;
    const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (event.ctrlKey || event.metaKey) {
      viewport.zoom(2 ** (event.deltaY / 200), this.#timeAt(event.offsetX));
    } else if (sideways) {
      const pixels = event.deltaX || event.deltaY;
      viewport.show(viewport.from + pixels * this.#microsPerPixel, viewport.span);
    } else {
      return;
    }
    event.preventDefault();
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  #showSelection(from, to) {
    const selection = byId("selection");
    selection.hidden = false;
    selection.style.left = `${Math.min(from, to)}px`;
    selection.style.width = `${Math.abs(to - from)}px`;
    byId("tip").hidden = true;
  }

  /** @param {PointerEvent} event */
  #showTip({ offsetX, offsetY, clientX, clientY }) {
    const lines = tipAt(this.#run, this.#layout, {
      t: this.#timeAt(offsetX),
      slack: CLICK_SLACK * this.#microsPerPixel,
      y: offsetY,
      scrolled: this.#scroller.scrollTop,
    });
    const tip = byId("tip");
    tip.hidden = lines.length === 0 || offsetX < GUTTER - CLICK_SLACK;
    tip.replaceChildren(...lines.map((line) => html("div", {}, line)));
    tip.style.left = `${Math.min(clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${Math.min(clientY + 14, innerHeight - tip.offsetHeight - 8)}px`;
  }
}
