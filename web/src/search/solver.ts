/** Running searches in a worker of the panel's own, so that the REPL keeps its definitions. */

import { reasonOf } from "../dom";
import { Lisp, Stopped } from "../lisp";
import type { Files, LispEvent, Message, Outcome, Scenario, Search } from "../protocol";
import type { SearchHost } from "./host";
import type { Replay } from "./viewer";

export const FOUR_SEARCHES = ["bfs", "ucs", "gbfs", "a*"];

/** What `solve` adds when it checks the user's code, or has several mazes. */
export interface CheckedOutcome extends Outcome {
  input?: string;
  bundled?: string[];
  findings?: { code: string; message: string }[];
}

/** All that one press of Run has come to so far. */
export class Results {
  outcomes: CheckedOutcome[] = [];
  /** One for each search, so that they can be put in any order. */
  replays: { algorithm: string; replay: Replay }[] = [];
  texts: string[] = [];
  messages: Message[] = [];
  failed: string[] = [];
  /** The input that was being searched when the latest attempt ended, if it got so far. */
  lastInput: string | null = null;
  wasStopped = false;

  note(message: Message): void {
    if (!this.messages.some(({ text }) => text === message.text)) this.messages.push(message);
  }

  /** Notes why a request rejected. */
  noteRejection(error: unknown): void {
    const message = reasonOf(error);
    if (error instanceof Stopped) this.wasStopped = true;
    else this.note({ severity: "error", message, text: `error: ${message}`, help: null, place: null, fix: null, frames: [] });
  }
}

export class Solver {
  #lisp = new Lisp();
  #host: SearchHost;

  constructor(host: SearchHost) {
    this.#host = host;
  }

  stop(): void {
    if (this.#lisp.isBusy) this.#lisp.stop();
  }

  /** Ends its worker too. */
  close(): void {
    this.#lisp.stop();
  }

  /** None if they cannot be read, and then `results` says why. */
  async scenarios(files: Files, name: string, results: Results): Promise<Scenario[]> {
    try {
      return (await this.#lisp.ask("scenarios", { files, name }, (event) => this.#hear(event, results))) ?? [];
    } catch (error) {
      results.noteRejection(error);
      return [];
    }
  }

  /** The inputs on which `job` ends in an error. After each, it goes on with those that follow. */
  async failingInputs(job: Search, results: Results): Promise<string[]> {
    const failing: string[] = [];
    for (let { inputs } = job; inputs.length > 0 && !results.wasStopped; ) {
      const trial = new Results();
      const isDone = await this.#attempt({ ...job, inputs }, trial);
      results.wasStopped = trial.wasStopped;
      for (const message of trial.messages) results.note(message);
      if (isDone || trial.lastInput === null) break;
      failing.push(trial.lastInput);
      inputs = inputs.slice(inputs.findIndex(({ name }) => name === trial.lastInput) + 1);
    }
    return failing;
  }

  /** One unfinished search must not hide the others, so after a failure each runs alone. */
  async solve(job: Search, results: Results): Promise<void> {
    if (await this.#attempt(job, results)) return;
    for (const algorithm of job.algorithms) {
      const isDone = job.algorithms.length > 1 && (await this.#attempt({ ...job, algorithms: [algorithm] }, results));
      if (!isDone) results.failed.push(algorithm);
    }
  }

  #hear(event: LispEvent, results: Results): void {
    if (event.kind === "message") results.note(event.message);
    else if (event.kind === "output") this.#host.showEvent(event);
  }

  /** False if it ended in an error. */
  async #attempt(job: Search, results: Results): Promise<boolean> {
    if (results.wasStopped) return true;
    try {
      const solution = await this.#lisp.ask("solve", job, (event) => {
        if (event.kind === "progress" && job.inputs.some(({ name }) => name === event.label)) results.lastInput = event.label;
        this.#hear(event, results);
      });
      if (!solution) return false;
      const isLibrary = job.load.length === 0;
      const outcomes: CheckedOutcome[] = solution.outcomes;
      results.outcomes.push(...outcomes.map((it) => (isLibrary ? { ...it, bundled: [it.algorithm] } : it)));
      results.texts.push(solution.text);
      const replay = solution.replay === null ? null : (JSON.parse(solution.replay) as Replay);
      replay?.runs.forEach((run, index) => {
        const name = isLibrary ? `${run.name} (bundled)` : run.name;
        results.replays.push({ algorithm: job.algorithms[index] ?? "", replay: { ...replay, runs: [{ ...run, name }] } });
      });
      return true;
    } catch (error) {
      results.noteRejection(error);
      return results.wasStopped;
    }
  }
}
