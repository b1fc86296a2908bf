/** What the page asks of the interpreter, and what it answers. `web/wasm` is the other side. */

/** Texts by their file names. */
export type Files = Record<string, string>;

/** Offsets count UTF-16 units, as CodeMirror does. Lines and columns count from 1. */
export interface Place {
  /** One of the request's files, or a name such as `<repl>`. */
  file: string;
  from: number;
  to: number;
  line: number;
  column: number;
}

export interface Frame {
  /** The call, as a form. */
  text: string;
  place: Place | null;
  locals: [name: string, value: string][];
}

export interface Message {
  severity: "error" | "warning" | "stop";
  message: string;
  help: string | null;
  /** All of it as the command line prints it, with the excerpt and the backtrace. */
  text: string;
  place: Place | null;
  fix: { title: string; place: Place; replacement: string } | null;
  /** For an error or a `(break)`: the innermost calls, the innermost first. */
  frames: Frame[];
}

/** What happens while a request is being answered. */
export type LispEvent =
  | { kind: "output"; stream: "standard" | "errors"; text: string }
  | { kind: "message"; message: Message }
  | { kind: "progress"; label: string; done: number; total: number };

/** An error has been sent as a message by then. */
export type Ending = "done" | "failed" | "quit";

/** A line of `rlisp solve --json`. */
export interface Outcome {
  algorithm: string;
  solved: boolean;
  cost: number | null;
  actions: string[] | null;
  entered: number | null;
  expanded: number | null;
  maintained: number | null;
}

type Cell = [x: number, y: number];
export type Ends = [start: Cell, goal: Cell];

/** A route of a Moving AI scenario file. */
export interface Scenario {
  from: Cell;
  to: Cell;
  published: number;
}

export interface Search {
  files: Files;
  /** With none, the library's searches run. */
  load: string[];
  /** A maze, a dog maze, a board, a Moving AI map or its scenarios; or the mazes to average. */
  inputs: { name: string; text: string }[];
  algorithms: string[];
  isAveraged?: boolean;
  /** For a map. */
  ends?: Ends;
  /** For a scenario file, counted from 1. */
  scenario?: number;
}

export interface Solution {
  outcomes: Outcome[];
  /** For the replay's viewer. Null for averages. */
  replay: string | null;
  /** What `rlisp solve` prints: the drawing or the averages, the counts and the findings. */
  text: string;
}

export interface Mark {
  score: number;
  maxScore: number;
  tests: { name: string; passed: boolean; score: number; maxScore: number; output: string }[];
  notes: string[];
}

export interface Completion {
  name: string;
  kind: "function" | "macro" | "variable" | "other";
  /** The lambda list, if there is one. */
  detail: string | null;
  documentation: string | null;
}

/** Each operation's request and answer. One that cannot be answered rejects with the reason. */
export interface Operations {
  /** Loads files in a new interpreter, which `evaluate` then uses, and runs any tests in them. */
  run: [{ files: Files; load: string[] }, Ending];
  /** One input of the REPL. Its values come as output. */
  evaluate: [{ files: Files; text: string }, Ending];
  /** Checks the Lisp files as one program. */
  check: [{ files: Files }, Message[]];
  /** The names that begin with `prefix`, the program's own among them. */
  complete: [{ files: Files; prefix: string }, Completion[]];
  /** As `rlisp solve`. Progress names each input as it is begun. Null if an error was sent as a message. */
  solve: [Search, Solution | null];
  /** Those of the file `name`, whose map must be among `files`. Null if an error was sent as a message. */
  scenarios: [{ files: Files; name: string }, Scenario[] | null];
  /** The tiles to slide, in order, to solve a board that has 0 as its blank. Not the fewest. */
  slide: [{ tiles: number[] }, number[]];
  /** Runs the grader's public tests on `maze.lisp` and `search.lisp`. */
  grade: [{ files: Files }, Mark];
  /** The column for a new line after `text`. Null inside a string. */
  indent: [{ text: string }, number | null];
  /** As `rlisp fmt`. The `others` may define reader macros. */
  format: [{ text: string; others: Files }, string];
  /** A file's text, whatever its encoding and line ends. Null if it is not text. */
  decode: [{ bytes: number[] }, string | null];
  /** Whether `text` has no form that is still open. */
  isComplete: [{ text: string }, boolean];
}

export type Operation = keyof Operations;
export type Request<O extends Operation> = Operations[O][0];
export type Answer<O extends Operation> = Operations[O][1];
