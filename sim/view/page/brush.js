// The marks of the timeline. Each differs in shape or texture, not by colour alone.
import { shorten } from "./format.js";

const LETTER_WIDTH = 5.8;

/** @typedef {{ x: number, y: number, width: number, height: number }} Box */

export class Brush {
  #context;
  #style = getComputedStyle(document.documentElement);
  /** @type {Map<string, string>} */
  #colours = new Map();
  /** @type {Map<string, CanvasPattern | null>} */
  #hatches = new Map();

  /** @param {CanvasRenderingContext2D} context */
  constructor(context) {
    this.#context = context;
    context.font = `11px ${this.#style.fontFamily}`;
    context.textBaseline = "middle";
  }

  /** @param {string} property */
  #colour(property) {
    const colour = this.#colours.get(property) ?? this.#style.getPropertyValue(property);
    this.#colours.set(property, colour);
    return colour;
  }

  /** @param {string} colour */
  #weave(colour) {
    const tile = new OffscreenCanvas(6, 6);
    const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (tile.getContext("2d"));
    pen.strokeStyle = this.#colour(colour);
    pen.stroke(new Path2D("M-1 1l2-2M0 6l6-6M5 7l2-2"));
    return this.#context.createPattern(tile, "repeat");
  }

  /**
   * @param {Box} box
   * @param {string} colour A custom property of the page.
   */
  fill({ x, y, width, height }, colour) {
    this.#context.fillStyle = this.#colour(colour);
    this.#context.fillRect(x, y, width, height);
  }

  /**
   * @param {Box} box
   * @param {string} colour
   */
  hatch({ x, y, width, height }, colour) {
    if (!this.#hatches.has(colour)) this.#hatches.set(colour, this.#weave(colour));
    this.#context.fillStyle = this.#hatches.get(colour) ?? "";
    this.#context.fillRect(x, y, width, height);
  }

  /** @param {Box} box */
  wasted(box) {
    const tooSmallToHatch = box.width < 4 || box.height < 4;
    this.fill(box, tooSmallToHatch ? "--bad" : "--bad-soft");
    if (!tooSmallToHatch) this.hatch(box, "--bad-hatch");
  }

  /**
   * Time that passes with no work done: a thread in place of a bar.
   * @param {Box} box
   * @param {string} colour
   */
  thread(box, colour) {
    const height = box.height >= 8 ? 2 : 1;
    this.fill(box, "--lane");
    this.fill({ ...box, y: box.y + Math.floor((box.height - height) / 2), height }, colour);
  }

  /**
   * @param {string} text
   * @param {number} x
   * @param {number} y Of the middle.
   * @param {string} colour
   * @param {CanvasTextAlign} [align]
   */
  text(text, x, y, colour, align = "left") {
    this.#context.textAlign = align;
    this.#context.fillStyle = this.#colour(colour);
    this.#context.fillText(text, x, y);
  }

  /**
   * Writes into the box as much as fits.
   * @param {Box} box
   * @param {() => string} text Asked for only if there is room.
   * @param {string} [colour]
   */
  label({ x, y, width, height }, text, colour = "--ink") {
    const room = width - 8;
    if (height < 11 || room < 6 * LETTER_WIDTH) return;
    this.#context.textAlign = "left";
    this.#context.fillStyle = this.#colour(colour);
    const fitted = shorten(text(), Math.floor(room / LETTER_WIDTH) + 1);
    this.#context.fillText(fitted, x + 4, y + height / 2 + 0.5, room);
  }

  /**
   * @param {string} path As in SVG.
   * @param {string} colour
   * @param {number} width
   * @param {number[]} [dashes]
   */
  stroke(path, colour, width, dashes = []) {
    this.#context.strokeStyle = this.#colour(colour);
    this.#context.lineWidth = width;
    this.#context.setLineDash(dashes);
    this.#context.stroke(new Path2D(path));
  }

  /**
   * Marks the end of something that failed.
   * @param {Box} box
   */
  cross({ x, y, width, height }) {
    const arm = Math.min(4, height / 2 + 1);
    const [left, middle] = [x + width - Math.min(width / 2, arm + 3) - arm, y + height / 2];
    const size = 2 * arm;
    this.stroke(`M${left} ${middle - arm}l${size} ${size}m0 ${-size}l${-size} ${size}`, "--bad", 2);
  }

  /**
   * A triangle whose tip is at the point.
   * @param {number} x
   * @param {number} y
   * @param {number} size
   */
  pointer(x, y, size) {
    this.#context.fillStyle = this.#colour("--bad");
    this.#context.fill(new Path2D(`M${x} ${y}l${-size / 2} ${-size}h${size}z`));
  }
}
