// Builds elements. Strings always become text nodes, so no name in a run can turn into markup.

/** @typedef {Record<string, string | number>} Attributes */
/** @typedef {Node | string} Child */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/** @param {string} text */
export function aside(text) {
  return html("span", { class: "aside" }, text);
}

/**
 * Draws the first `limit` items and counts the rest.
 * @template T
 * @param {T[]} items
 * @param {number} limit
 * @param {(item: T) => Child} draw
 * @param {string} ifEmpty
 */
export function firstFew(items, limit, draw, ifEmpty) {
  const drawn = items.slice(0, limit).map(draw);
  if (items.length > limit) drawn.push(aside(`and ${items.length - limit} more`));
  return drawn.length > 0 ? drawn : [aside(ifEmpty)];
}

/** What the program put into the page. */
export function pageData() {
  return JSON.parse(byId("data").textContent ?? "");
}
