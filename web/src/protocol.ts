/** What the page asks of the interpreter, and what it answers. `web/wasm` is the other side. */

/** Texts by their file names. */
export type Files = Record<string, string>;

/** The assignment that a project was handed out for. */
export interface Handout {
  title: string;
  /** The files that a student hands in. */
  handIn: string[];
  /** The instructor's files: the tests, and what supports them. */
  given: string[];
  bansGlobals: boolean;
}

/** With no hand-out, it is for the search assignment. */
export interface Project {
  files: Files;
  handout?: Handout;
}

/** The lines of each file, counted from 1. */
export type Breakpoints = Record<string, number[]>;

/** Offsets count UTF-16 units, as CodeMirror does. Lines and columns count from 1. */
export interface Place {
  /** One of the request's files, or a name such as `<repl>`. */
  file: string;
  /** Of the text that this is a place in, which may have been edited since. */
  fingerprint: number;
  from: number;
  to: number;
  line: number;
  column: number;
}

export interface Frame {
  /** The call, as a form. */
  text: string;
  place: Place | null;
}

export interface Message {
  severity: "error" | "warning" | "stop";
  message: string;
  help: string | null;
  /** All of it as the command line prints it, with the excerpt and the backtrace. */
  text: string;
  place: Place | null;
  fix: { title: string; place: Place; replacement: string } | null;
  /** For an error: the innermost calls, the innermost first. */
  frames: (Frame & { locals: [name: string, value: string][] })[];
}

/** A program that waits in the debugger. With the reason "over", it is what is left of one that failed. */
export interface Stop {
  reason: "breakpoint" | "break" | "step" | "pause" | "error" | "over";
  message: string;
  place: Place | null;
  /** The innermost first. */
  frames: Frame[];
  /** Inside a search of a maze: its replay so far, and the cell of the node in hand. */
  picture: { replay: string; cell: number | null } | null;
}

/** A variable, or a part of a value. */
export interface Variable {
  name: string;
  value: string;
  typeName: string;
  /** The handle that opens it, if it has parts. It lasts until the stop ends. */
  parts: number | null;
}

export type DebuggerEvent =
  | { kind: "stop"; stop: Stop }
  /** The selected frame. It follows a stop, a choice of frame and each input. */
  | { kind: "frame"; number: number; locals: Variable[]; globals: Variable[] }
  | { kind: "parts"; handle: number; parts: Variable[] }
  | { kind: "resumed" };

/** What happens while a request is being answered. */
export type LispEvent =
  | DebuggerEvent
  | { kind: "output"; stream: "standard" | "errors"; text: string }
  | { kind: "message"; message: Message }
  | { kind: "progress"; label: string; done: number; total: number }
  /** How far a search has come. */
  | { kind: "status"; text: string }
  /** The files that a run loads. */
  | { kind: "loading"; files: string[] }
  /** The files that have changed since they were loaded. */
  | { kind: "outdated"; files: string[] }
  /** The program waits for its standard input. */
  | { kind: "waiting" }
  /** Where it is, and in a search how many nodes it has entered. */
  | { kind: "location"; place: Place | null; entered: number | null };

export type Motion = "continue" | "step" | "next" | "out";

export type Command =
  | { kind: "go"; motion: Motion }
  | { kind: "select"; frame: number }
  | { kind: "open"; handle: number }
  /** Forms or a colon command, as typed. */
  | { kind: "respond"; text: string };

/** What the page may tell a program while `run`, `evaluate` or `solve` is being answered. */
export type Mail =
  /** An empty text is the end of the input. */
  | { kind: "input"; text: string }
  /** Ends it, and keeps its definitions. */
  | { kind: "interrupt" }
  | { kind: "pause" }
  /** Asks for a "location", with no stop. */
  | { kind: "locate" }
  | { kind: "breakpoints"; breakpoints: Breakpoints }
  | { kind: "debug"; command: Command };

/** An error has been sent as a message by then. */
export type Ending = "done" | "failed" | "stopped" | "quit";

/** A line of `rlisp solve --json`. */
export interface Outcome {
  algorithm: string;
  solved: boolean;
  cost: number | null;
  actions: string[] | null;
  entered: number | null;
  expanded: number | null;
  maintained: number | null;
  /** Which of several mazes. */
  input?: string;
  /** These two are there if the user's code was checked. */
  bundled?: string[];
  findings?: { code: string; message: string }[];
}

type Cell = [x: number, y: number];
export type Ends = [start: Cell, goal: Cell];

/** A maze, a dog maze, a board, a Moving AI map or its scenarios, or Lisp that has `sample-problems`. */
export interface Input {
  name: string;
  text: string;
}

export interface Description {
  kind: "maze" | "map" | "scenarios" | "dog-maze" | "board" | "samples";
  /** A label for each scenario, gate or sample problem. Null if an error was sent as a message. */
  variants: string[] | null;
}

export interface Search {
  project: Project;
  /** If not, the library's searches run. */
  isOwn: boolean;
  /** One, or the mazes to average. */
  inputs: Input[];
  algorithms: string[];
  isAveraged?: boolean;
  /** For a map. */
  ends?: Ends;
  /** An index of the description's variants. */
  variant?: number;
  breakpoints?: Breakpoints;
}

export interface Solution {
  outcomes: Outcome[];
  /** For the replay's viewer. Null for averages. */
  replay: string | null;
  /** What `rlisp solve` prints for several mazes. */
  averages: string | null;
}

export interface Mark {
  score: number;
  maxScore: number;
  tests: { name: string; passed: boolean; score: number; maxScore: number; output: string }[];
  /** Of the assignment's rule on operators. Its points are already taken off the score. */
  breach: { points: number; text: string } | null;
  notes: string[];
}

export interface Submission {
  /** The assignment's files that the project lacks. */
  missing: string[];
  /** The program and all that it loads, each with its path in the zip. */
  needed: { file: string; path: string }[];
  others: { file: string; path: string }[];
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
  /** Loads the program of the file `showing` in a new interpreter, which `evaluate` then uses, and runs any tests in it. */
  run: [{ project: Project; showing: string; breakpoints: Breakpoints }, Ending];
  /** One input of the REPL. Its values come as output. */
  evaluate: [{ project: Project; text: string; breakpoints: Breakpoints }, Ending];
  /** Checks what `run` would load. */
  check: [{ project: Project; showing: string }, Message[]];
  /** The names that begin with `prefix`, that program's own among them. */
  complete: [{ project: Project; showing: string; prefix: string }, Completion[]];
  describe: [{ project: Project; input: Input }, Description];
  /** As `rlisp solve`, with the user's files that are in `load`. Progress names each input as it is begun. */
  solve: [Search, { ending: Ending; load: string[]; solution: Solution | null }];
  /** The tiles to slide, in order, to solve a board that has 0 as its blank. Not the fewest. */
  slide: [{ tiles: number[] }, number[]];
  /** Runs the assignment's public tests. */
  grade: [{ project: Project }, Mark];
  submission: [{ project: Project }, Submission];
  /** The assignment, if the files of a zip are a hand-out. */
  readHandout: [{ files: Files }, Handout | null];
  /** The column for a new line after `text`. Null inside a string. */
  indent: [{ text: string }, number | null];
  /** As `rlisp fmt`. The `others` may define reader macros. */
  format: [{ text: string; others: Files }, string];
  /** A file's text, whatever its encoding and line ends. Null if it is not text. */
  decode: [{ bytes: number[] }, string | null];
  /** Whether `text` is a command, or has no form that is still open. */
  isComplete: [{ text: string }, boolean];
}

export type Operation = keyof Operations;
export type Request<O extends Operation> = Operations[O][0];
export type Answer<O extends Operation> = Operations[O][1];
