/** What there is to search: the bundled mazes, dog mazes and boards, and the user's own. */

import type { Files } from "../protocol";
import type { TextFile } from "../storage";
import { textOf } from "../text";

export interface Problem {
  /** Tells a bundled maze from a file of the same name. */
  key: string;
  name: string;
  text: string;
  kind: "maze" | "moving-ai" | "scenarios" | "dog-maze" | "puzzle";
  group: "Your files" | "Bundled mazes" | "Dog mazes" | "8-puzzles";
}

const MAZES = import.meta.glob<string>("../../../lisp/mazes/*.lay", { query: "?raw", import: "default", eager: true });
const DOG_MAZES = import.meta.glob<string>("./dog-mazes/*.txt", { query: "?raw", import: "default", eager: true });
const BOARDS = { "four-moves.txt": "0 1 3\n4 2 5\n7 8 6\n", "eight-moves.txt": "4 1 3\n7 2 6\n5 8 0\n" };

const PROBLEM_FILE = /\.(lay|map|scen|txt)$/i;
/** It ends with the map's size, the start, the goal and the length. */
const SCENARIO_ROW = /^\s*\d+\s.*\p{L}.*(\s\d+){6}\s[\d.,]+\s*$/u;
const SCENARIO_LINES = 5;
const LONGEST_ROW = 300;
const LARGEST_UPLOAD = 2_000_000;

/** Only decides which of the user's files to load. The interpreter's readers judge the text. */
function kindOf(name: string, text: string): Problem["kind"] {
  const count = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  if (/^\s*(type\s+octile|map)\s*$/im.test(text) && /^\s*height\s/im.test(text)) return "moving-ai";
  const rows = text.trimStart().split("\n", SCENARIO_LINES).map((line) => line.slice(0, LONGEST_ROW).replace(/\s+/g, " "));
  if (/\.scen$/i.test(name) || rows.some((row) => SCENARIO_ROW.test(row))) return "scenarios";
  if (count(/\d+/g) <= 2 || count(/\d/g) < count(/%/g)) return "maze";
  return 2 * count(/\d{3,}/g) > count(/\d+/g) ? "dog-maze" : "puzzle";
}

function bundled(texts: Files, group: Problem["group"]): Problem[] {
  return Object.entries(texts)
    .map(([path, text]) => ({ name: path.replace(/.*\//, ""), text }))
    .sort((a, b) => a.text.length - b.text.length)
    .map(({ name, text }) => ({ key: `bundled/${name}`, name, text, kind: kindOf(name, text), group }));
}

const BUNDLED = [...bundled(MAZES, "Bundled mazes"), ...bundled(DOG_MAZES, "Dog mazes"), ...bundled(BOARDS, "8-puzzles")];

export const keyOfFile = (name: string): string => `file/${name}`;

export function problemsAmong(files: Files): Problem[] {
  const own = Object.entries(files)
    .filter(([name]) => PROBLEM_FILE.test(name))
    .map(([name, text]): Problem => ({ key: keyOfFile(name), name, text, kind: kindOf(name, text), group: "Your files" }));
  return [...own, ...BUNDLED];
}

/**
 * The files to load, in order. A student's searches lean on `maze.lisp` for its helpers and for the
 * order of `make-child`'s path, so it is loaded for any problem. It does not replace that problem.
 */
export function filesToLoad(kind: Problem["kind"], files: Files): string[] {
  const own = (...names: string[]): string[] => names.filter((name) => Object.hasOwn(files, name));
  if (kind === "maze") return own("maze.lisp", "search.lisp");
  const searches = own("search.lisp").length === 0 ? [] : own("maze.lisp", "search.lisp");
  return [...searches, ...own(`${kind === "scenarios" ? "moving-ai" : kind}.lisp`)];
}

/** `name`, or else the first of `name-2`, `name-3`... that would overwrite no other text. */
export function freeName(name: string, files: Files, text?: string): string {
  let candidate = name;
  for (let copy = 2; Object.hasOwn(files, candidate) && files[candidate] !== text; copy++) {
    candidate = name.replace(/(\.\w+)?$/, (extension) => `-${copy}${extension}`);
  }
  return candidate;
}

/** A file from disk, under a name that the list of problems will show. */
export async function readUpload(file: File): Promise<TextFile> {
  if (file.size > LARGEST_UPLOAD) throw new Error("it is over 2 MB");
  const text = await textOf(new Uint8Array(await file.arrayBuffer()));
  if (text === null) throw new Error("it is not a text file");
  return { name: PROBLEM_FILE.test(file.name) ? file.name : `${file.name}.lay`, text };
}
