// Reading a column of numbers, which may be packed.

/** @import { Column } from "./types.js" */

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/** @param {Column} column @returns {Float64Array} With NaN for a gap. */
export function unpack(column) {
  if (Array.isArray(column)) return Float64Array.from(column, (value) => value ?? NaN);
  const values = new Float64Array(column.packed.length);
  let [count, last, bits, weight] = [0, 0, 0, 1];
  for (const character of column.packed) {
    const digit = DIGITS.indexOf(character);
    if (digit < 0) {
      values[count++] = NaN;
      continue;
    }
    bits += (digit % 32) * weight;
    weight *= 32;
    if (digit < 32) {
      last += bits % 2 ? (1 - bits) / 2 : bits / 2;
      values[count++] = last / column.scale;
      [bits, weight] = [0, 1];
    }
  }
  return values.slice(0, count);
}
