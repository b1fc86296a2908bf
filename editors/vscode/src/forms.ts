// Finds top-level forms in Lisp text, by the standard syntax.

export interface Form {
  start: number;
  end: number;
  /** False if the text ends inside it. */
  isComplete: boolean;
}

type Kind = "open" | "close" | "atom" | "prefix" | "conditional" | "comment" | "unfinished";

/** The first pattern that matches decides. Block comments nest, so they have no pattern. */
const TOKENS: [Kind, RegExp][] = [
  ["comment", /\s+|;.*|^#!.*/y],
  ["open", /(?:#\d*)?\(/y],
  ["close", /\)/y],
  ["conditional", /#[+-]/y],
  ["prefix", /['`]|,[@.]?|#\d*['.=acps]/iy],
  ["atom", /"(?:[^"\\]|\\.)*"/sy],
  ["atom", /(?:[^\s()'`,";|\\]|\\.|\|(?:[^|\\]|\\.)*\|)+/sy],
  ["unfinished", /.+/sy],
];

function blockComment(text: string, start: number): [Kind, number] {
  const marks = /#\||\|#/g;
  marks.lastIndex = start;
  let depth = 0;
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    depth += mark[0] === "#|" ? 1 : -1;
    if (depth === 0) return ["comment", marks.lastIndex];
  }
  return ["unfinished", text.length];
}

/** The kind and the end of the token at `start`. */
function token(text: string, start: number): [Kind, number] {
  if (text.startsWith("#|", start)) return blockComment(text, start);
  for (const [kind, pattern] of TOKENS) {
    pattern.lastIndex = start;
    if (pattern.test(text)) return [kind, pattern.lastIndex];
  }
  return ["unfinished", text.length];
}

/** A stray `)` belongs to no form. */
export function* topLevelForms(text: string): Generator<Form> {
  let start = 0;
  let depth = 0;
  // How many more objects the form needs: `#+` takes a feature, and then what it guards.
  let wanted = 0;
  for (let at = 0, kind: Kind, end: number; at < text.length; at = end) {
    [kind, end] = token(text, at);
    if (kind === "comment" || (kind === "close" && depth === 0)) continue;
    if (wanted === 0) [start, wanted] = [at, 1];
    if (kind === "open") depth += 1;
    if (kind === "close") depth -= 1;
    if (depth > 0) continue;
    if (kind === "conditional") wanted += 1;
    if (kind === "atom" || kind === "close") wanted -= 1;
    if (wanted === 0) yield { start, end, isComplete: true };
  }
  if (wanted > 0) yield { start, end: text.length, isComplete: false };
}

/** The top-level form around `offset`, or else the nearest on its line, looking back first. */
export function formAt(text: string, offset: number): Form | undefined {
  const isOneLine = (from: number, to: number): boolean => !text.slice(from, to).includes("\n");
  const forms = [...topLevelForms(text)];
  const before = forms.findLast((form) => form.start <= offset);
  if (before && (offset <= before.end || isOneLine(before.end, offset))) return before;
  const after = forms.find((form) => form.start > offset);
  return after && isOneLine(offset, after.start) ? after : undefined;
}
