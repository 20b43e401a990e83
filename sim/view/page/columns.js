// Reads the tables that sim/view/report/columns.cpp packs.

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const DIGIT_VALUES = new Uint8Array(128);
for (let value = 0; value < DIGITS.length; value++) DIGIT_VALUES[DIGITS.charCodeAt(value)] = value;

/** @typedef {{ length: number, columns: Record<string, string> }} PackedTable */

/**
 * @template {string} Column
 * @typedef {Record<Column, Float64Array> & { length: number }} Table
 */

/**
 * @param {string} text
 * @param {number} length
 */
function unpackColumn(text, length) {
  let at = 0;
  // Times pass 2^32, so this multiplies where it might have shifted.
  const readNumber = () => {
    let number = 0;
    for (let weight = 1; ; weight *= 32) {
      const digit = DIGIT_VALUES[text.charCodeAt(at++)];
      number += (digit & 31) * weight;
      if (!(digit & 32)) return number;
    }
  };
  const values = new Float64Array(length);
  for (let row = 0, value = 0; row < length;) {
    const code = readNumber();
    const difference = Math.floor(code / 4) * (code % 4 >= 2 ? -1 : 1);
    const end = row + (code % 2 === 1 ? readNumber() : 1);
    while (row < end) values[row++] = value += difference;
  }
  return values;
}

/** @param {PackedTable} packed */
export function unpackTable({ length, columns }) {
  const unpacked = Object.entries(columns).map(([name, text]) => [
    name,
    unpackColumn(text, length),
  ]);
  return { ...Object.fromEntries(unpacked), length };
}

/**
 * How many of the first `length` rows pass a test that no row passes after one has failed it.
 * @param {number} length
 * @param {(row: number) => boolean} passes
 */
export function countWhile(length, passes) {
  let low = 0;
  for (let high = length; low < high;) {
    const middle = (low + high) >> 1;
    if (passes(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * @param {number} from
 * @param {number} to
 */
export function rowsBetween(from, to) {
  return Array.from({ length: Math.max(0, to - from) }, (_, offset) => from + offset);
}
