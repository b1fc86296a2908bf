// What is said of a step, a cell or a node.

import { html } from "./dom.js";

const numerals = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });
/** @param {number | null} value */
export const number = (value) => (value === null || Number.isNaN(value) ? "?" : numerals.format(value));

/** @param {number} frontier @param {number} repeats */
export const counts = (frontier, repeats) => `${number(frontier)} on the frontier, ` +
  `${number(repeats)} repeat visit${repeats === 1 ? "" : "s"}`;

/** @param {(number | null)[]} values g, h and f. */
export const costs = (...values) => values.map((it, i) => html("b", {}, `${"ghf"[i]} = ${number(it)} `));

/** @param {number[]} steps The steps so far that entered something. */
export function history(steps) {
  if (steps.length === 0) return "on the frontier";
  if (steps.length === 1) return `entered at step ${number(steps[0])}`;
  const [first, last] = [steps[0], steps[steps.length - 1]].map(number);
  return `entered ${number(steps.length)} times, from step ${first} to step ${last}`;
}
