/** The edits made to each file, so that a place in an earlier text can be found in today's. */

import { type ChangeDesc, ChangeSet } from "@codemirror/state";
import type { Place } from "./protocol";

const MOST_EDITS = 5000;
const FNV_OFFSET_BASIS = 0x811c9dc5;
const FNV_PRIME = 0x01000193;

/** FNV-1a over UTF-16 units, as in `web/wasm/src/messages.rs`. */
export function fingerprintOf(text: string): number {
  let hash = FNV_OFFSET_BASIS;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), FNV_PRIME);
  return hash >>> 0;
}

/** The least change from one text to another, so that the cursor stays where it was. */
export function difference(old: string, text: string, start = 0): { from: number; to: number; insert: string } {
  const shorter = Math.min(old.length, text.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === text[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  return { from: start + head, to: start + old.length - tail, insert: text.slice(head, text.length - tail) };
}

/** The place that a line and a column of `text` name. */
export function placeIn(file: string, text: string, line: number, column: number): Place {
  const lines = text.split("\n");
  const above = lines.slice(0, line - 1).reduce((length, each) => length + each.length + 1, 0);
  const from = above + [...(lines[line - 1] ?? "")].slice(0, column - 1).join("").length;
  return { file, fingerprint: fingerprintOf(text), from, to: from, line, column };
}

interface History {
  text: string;
  /** The oldest first, each with the fingerprint of the text that it changed. */
  edits: { before: number; changes: ChangeDesc }[];
}

export class Edits {
  #histories = new Map<string, History>();

  clear(): void {
    this.#histories.clear();
  }

  /** Notes a file's new text. Without `changes`, the least change stands for them. */
  record(name: string, text: string, changes?: ChangeDesc): void {
    const history = this.#histories.get(name) ?? { text, edits: [] };
    this.#histories.set(name, history);
    if (history.text === text) return;
    if (changes?.length !== history.text.length) changes = ChangeSet.of(difference(history.text, text), history.text.length, "\n");
    history.edits.push({ before: fingerprintOf(history.text), changes });
    if (history.edits.length > MOST_EDITS) history.edits.shift();
    history.text = text;
  }

  /** The offsets that `place` has in its file's latest text. */
  rangeOf(place: Place): { from: number; to: number } {
    const { text = "", edits = [] } = this.#histories.get(place.file) ?? {};
    let { from, to } = place;
    const first = fingerprintOf(text) === place.fingerprint ? -1 : edits.findLastIndex(({ before }) => before === place.fingerprint);
    for (const { changes } of first < 0 ? [] : edits.slice(first)) {
      [from, to] = [changes.mapPos(from, 1), changes.mapPos(to, -1)];
      to = Math.max(from, to);
    }
    return { from: Math.min(from, text.length), to: Math.min(to, text.length) };
  }
}
