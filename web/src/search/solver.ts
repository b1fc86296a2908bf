/** Running searches in a worker of the panel's own, so that the REPL keeps its definitions. */

import { isForDebugger } from "../debugger";
import { reasonOf } from "../dom";
import { Lisp, Terminated } from "../lisp";
import type { Description, Input, LispEvent, Message, Outcome, Search } from "../protocol";
import type { SearchHost } from "./host";
import type { Replay } from "./viewer";

export const FOUR_SEARCHES = ["bfs", "ucs", "gbfs", "a*"];

/** All that some searches have come to so far. */
export class Results {
  outcomes: Outcome[] = [];
  replays: Replay[] = [];
  averages: string[] = [];
  messages: Message[] = [];
  /** The user's files that took part. */
  load: string[] = [];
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
    if (error instanceof Terminated) this.wasStopped = true;
    else this.note({ severity: "error", message, text: `error: ${message}`, help: null, place: null, fix: null, frames: [] });
  }
}

export class Solver {
  readonly lisp = new Lisp();
  #host: SearchHost;

  constructor(host: SearchHost) {
    this.#host = host;
  }

  /** Ends what it is doing at once, with no word of where that was. */
  cancel(): void {
    if (this.lisp.isBusy) this.lisp.terminate();
  }

  /** Null if it cannot be read, and then `results` says why. */
  async describe(input: Input, results: Results): Promise<Description | null> {
    try {
      const request = { project: this.#host.project(), input };
      const description = await this.lisp.ask("describe", request, (event) => this.#hear(event, results));
      return description.variants && description;
    } catch (error) {
      results.noteRejection(error);
      return null;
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
  async solve(job: Search, results: Results, follow?: (event: LispEvent) => void): Promise<void> {
    if (await this.#attempt(job, results, follow)) return;
    for (const algorithm of job.algorithms) {
      const isDone = job.algorithms.length > 1 && (await this.#attempt({ ...job, algorithms: [algorithm] }, results, follow));
      if (!isDone) results.failed.push(algorithm);
    }
  }

  #hear(event: LispEvent, results: Results): void {
    if (isForDebugger(event)) this.#host.debug(this.lisp, event);
    else if (event.kind === "message" && !this.lisp.isStopped) results.note(event.message);
    else if (event.kind === "message" || event.kind === "output") this.#host.showEvent(event);
  }

  /** False if it ended in an error. */
  async #attempt(job: Search, results: Results, follow?: (event: LispEvent) => void): Promise<boolean> {
    if (results.wasStopped) return true;
    try {
      const { ending, load, solution } = await this.lisp.ask("solve", job, (event) => {
        if (event.kind === "progress" && job.inputs.some(({ name }) => name === event.label)) results.lastInput = event.label;
        this.#hear(event, results);
        follow?.(event);
      });
      [results.load, results.wasStopped] = [load, ending === "stopped"];
      if (!solution) return results.wasStopped;
      const isLibrary = !job.isOwn || load.length === 0;
      results.outcomes.push(...solution.outcomes.map((it) => (isLibrary ? { ...it, bundled: [it.algorithm] } : it)));
      if (solution.averages !== null) results.averages.push(solution.averages);
      if (solution.replay !== null) {
        const replay = JSON.parse(solution.replay) as Replay;
        if (load.length === 0) for (const run of replay.runs) run.name += " (bundled)";
        results.replays.push(replay);
      }
      return true;
    } catch (error) {
      results.noteRejection(error);
      return results.wasStopped;
    }
  }
}
