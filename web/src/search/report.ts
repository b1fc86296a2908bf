/** Results in words and figures. */

import { element } from "../dom";
import type { Outcome } from "../protocol";

const numerals = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });
export const list = new Intl.ListFormat("en-GB");

const figure = (value: number | null): string => (value === null ? "–" : numerals.format(value));
const isBundled = ({ algorithm, bundled }: Outcome): boolean => bundled?.includes(algorithm) ?? false;

export function notice(tone: "error" | "warning" | "plain", ...words: (string | Node)[]): HTMLElement {
  return element("p", { class: `search-notice ${tone}` }, ...words);
}

/** Says which of the functions that ran for the user were not theirs. */
export function borrowings(outcomes: Outcome[], load: string[]): HTMLElement[] {
  if (load.length === 0) return [notice("warning", "You have no search.lisp, so these are the bundled searches.")];
  const searches = outcomes.filter(isBundled).map(({ algorithm }) => algorithm);
  const names = [...new Set([...searches, ...outcomes.flatMap(({ bundled }) => bundled ?? [])])];
  if (names.length === 0) return [];
  const tone = searches.length > 0 ? "warning" : "plain";
  return [notice(tone, `From the bundled library, not your files: ${names.join(", ")}.`)];
}

export function countsTable(outcomes: Outcome[]): HTMLElement {
  const hasInputs = outcomes.some(({ input }) => input);
  const name = (text: string, ...more: (Node | false)[]): HTMLElement => element("th", { scope: "row" }, text, ...more);
  const row = (outcome: Outcome, index: number): HTMLElement =>
    element(
      "tr",
      {},
      hasInputs && name(outcome.input === outcomes[index - 1]?.input ? "" : (outcome.input ?? "")),
      name(outcome.algorithm, isBundled(outcome) && element("span", { class: "muted" }, " (bundled)")),
      element("td", {}, outcome.solved ? figure(outcome.cost) : "no path"),
      ...[outcome.entered, outcome.expanded, outcome.maintained].map((count) => element("td", {}, figure(count))),
    );
  const heading = (text: string, title: string): HTMLElement => element("th", { scope: "col", class: "figure", title }, text);
  const head = element(
    "tr",
    {},
    hasInputs && element("th", { scope: "col" }, "Maze"),
    element("th", { scope: "col" }, "Search"),
    heading("Cost", "The cost that the search returned"),
    heading("Entered", "Nodes taken off the frontier and explored"),
    heading("Expanded", "Successors generated"),
    heading("Maintained", "The most nodes stored at once"),
  );
  return element("table", { class: "search-counts" }, element("thead", {}, head), element("tbody", {}, ...outcomes.map(row)));
}

/** Each finding once. Over several mazes, each kind once for a search, with the first maze that has it. */
export function findings(outcomes: Outcome[]): HTMLElement[] {
  const kinds = new Map<string, { message: string; inputs: Set<string> }>();
  for (const { algorithm, input, findings = [] } of outcomes) {
    for (const { code, message } of findings) {
      const isOnHeuristic = code === "inadmissible" || code === "inconsistent";
      const key = !input ? message : isOnHeuristic ? code : `${algorithm} ${code}`;
      const kind = kinds.get(key) ?? { message, inputs: new Set() };
      if (input) kind.inputs.add(input);
      kinds.set(key, kind);
    }
  }
  return [...kinds.values()].map(({ message, inputs: [first, ...others] }) => {
    const where = first ? `In ${first}${others.length > 0 ? ` (and ${others.length} more)` : ""}: ` : "";
    return element("p", { class: "search-notice warning search-finding" }, where + message);
  });
}
