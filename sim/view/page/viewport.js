const LEAST_SPAN = 20;

/** The stretch of time that the timeline shows. */
export class Viewport {
  from = 0;
  span;
  onChange = () => {};
  #whole;

  /** @param {number} end */
  constructor(end) {
    this.span = this.#whole = Math.max(end, LEAST_SPAN);
  }

  get to() {
    return this.from + this.span;
  }

  /**
   * @param {number} from
   * @param {number} span
   */
  show(from, span) {
    this.span = Math.max(LEAST_SPAN, Math.min(this.#whole, span));
    this.from = Math.max(0, Math.min(this.#whole - this.span, from));
    this.onChange();
  }

  fit() {
    this.show(0, this.#whole);
  }

  /**
   * @param {number} factor Below 1 to come closer.
   * @param {number} pivot The time that stays where it is.
   */
  zoom(factor, pivot) {
    const span = Math.max(LEAST_SPAN, this.span * factor);
    const fixed = Math.max(this.from, Math.min(this.to, pivot));
    this.show(fixed - ((fixed - this.from) * span) / this.span, span);
  }

  /** @param {number} t */
  reveal(t) {
    if (t < this.from || t > this.to) this.show(t - this.span / 10, this.span);
  }
}
