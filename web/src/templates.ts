/** What a new project can start from. */

import dogMaze from "../../lisp/dog-maze.lisp?raw";
import maze from "../../lisp/maze.lisp?raw";
import puzzle from "../../lisp/puzzle.lisp?raw";
import search from "../../lisp/search.lisp?raw";
import blankMaze from "../../lisp/assignments/search/starter/maze.lisp?raw";
import blankSearch from "../../lisp/assignments/search/starter/search.lisp?raw";
import blankTests from "../../lisp/assignments/search/starter/my-tests.lisp?raw";
import firstLay from "../../lisp/starter/first.lay?raw";
import starterMaze from "../../lisp/starter/maze.lisp?raw";
import type { Files } from "./protocol";
import type { ProjectFiles } from "./workspace";

export interface Template {
  name: string;
  about: string;
  files: ProjectFiles;
}

function template(name: string, about: string, files: Files): Template {
  return { name, about, files: Object.entries(files).map(([name, text]) => ({ name, text })) };
}

export const WORKING = template("First maze", "A maze problem that already runs, with the library's searches.", {
  "maze.lisp": starterMaze,
  "first.lay": firstLay,
});

export const STARTERS = [
  template("Blank starter", "The assignment: stubs to fill in, and a few tests.", {
    "maze.lisp": blankMaze,
    "search.lisp": blankSearch,
    "tests.lisp": blankTests,
    "first.lay": firstLay,
  }),
  WORKING,
];

const sources = import.meta.glob<string>("../../examples/*.lisp", { query: "?raw", import: "default", eager: true });

/** Each example begins with a line such as ";;;; water-jugs.lisp: measuring water." */
function example(text: string): Template {
  const [, stem = "example", about = ""] = /^;+ (.*?)\.lisp: (.*)/.exec(text) ?? [];
  const capital = (words: string): string => words.charAt(0).toUpperCase() + words.slice(1);
  return template(capital(stem.replaceAll("-", " ").replace(/\bai\b/, "AI")), capital(about), { [`${stem}.lisp`]: text });
}

/** These two are libraries, which print nothing by themselves. */
const DEMONSTRATION = `
;;; Run solves each sample.  The Search tab draws them.
(in-package #:cl-user)
(when (rlisp:main-file-p)
  (require "search")
  (loop for (name problem) in (sample-problems)
        do (format t "~a: ~:[no path~;~:*~{~(~a~), cost ~a~}~]~%" name (a* problem))))
`;

export const EXAMPLES = [
  template("Four searches", "The library's own search.lisp, compared on eight mazes.", {
    "maze.lisp": maze,
    "search.lisp": search,
  }),
  ...[...Object.values(sources), dogMaze + DEMONSTRATION, puzzle + DEMONSTRATION].map(example),
];
