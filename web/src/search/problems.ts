/** What there is to search: the bundled mazes, dog mazes and boards, and the user's own. */

import { freeName, isLisp } from "../files";
import type { Files, Input } from "../protocol";

export interface Problem extends Input {
  /** Tells a bundled maze from a file of the same name. */
  key: string;
  group: "Your files" | "Bundled mazes" | "Dog mazes" | "8-puzzles";
}

const MAZES = import.meta.glob<string>("../../../lisp/mazes/*.lay", { query: "?raw", import: "default", eager: true });
const DOG_MAZES = import.meta.glob<string>("./dog-mazes/*.txt", { query: "?raw", import: "default", eager: true });
const BOARDS = { "four-moves.txt": "0 1 3\n4 2 5\n7 8 6\n", "eight-moves.txt": "4 1 3\n7 2 6\n5 8 0\n" };

const FIRST_MAZE = "bundled/medium.lay";
const PROBLEM_FILE = /\.(lay|map|scen|txt)$/i;
const SAMPLES = /^\(defun\s+sample-problems\s/im;

function bundled(texts: Files, group: Problem["group"]): Problem[] {
  return Object.entries(texts)
    .map(([path, text]) => ({ name: path.replace(/.*\//, ""), text }))
    .sort((a, b) => a.text.length - b.text.length)
    .map(({ name, text }) => ({ key: `bundled/${name}`, name, text, group }));
}

const BUNDLED = [...bundled(MAZES, "Bundled mazes"), ...bundled(DOG_MAZES, "Dog mazes"), ...bundled(BOARDS, "8-puzzles")];

export const keyOfFile = (name: string): string => `file/${name}`;

export function problemsAmong(files: Files): Problem[] {
  const own = Object.entries(files)
    .filter(([name, text]) => PROBLEM_FILE.test(name) || (isLisp(name) && SAMPLES.test(text)))
    .map(([name, text]): Problem => ({ key: keyOfFile(name), name, text, group: "Your files" }));
  return [...own, ...BUNDLED];
}

/** The key of the problem to show first: the project's own, unless that is a maze. */
export function firstProblem(files: Files): string {
  const own = problemsAmong(files).find(({ name }) => isLisp(name) && !/(^|\/)maze\.\w+$/i.test(name));
  return own?.key ?? FIRST_MAZE;
}

/** A name for a file from disk, which the list of problems will show and which overwrites no other text. */
export function nameForUpload({ name, text }: Input, files: Files): string {
  const others = Object.keys(files).filter((other) => files[other] !== text);
  return freeName(PROBLEM_FILE.test(name) ? name : `${name}.lay`, others);
}

export const isProblemFile = (name: string): boolean => PROBLEM_FILE.test(name);
