/** Running searches in a worker of the panel's own, so that the REPL keeps its definitions. */

import { reasonOf } from "../dom";
import { Lisp, Stopped } from "../lisp";
import type { Message, Outcome, Request } from "../protocol";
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
  wasStopped = false;

  note(message: Message): void {
    if (!this.messages.some(({ text }) => text === message.text)) this.messages.push(message);
  }
}

type Job = Request<"solve">;

export class Solver {
  #lisp = new Lisp();
  #host: SearchHost;

  constructor(host: SearchHost) {
    this.#host = host;
  }

  stop(): void {
    if (this.#lisp.isBusy) this.#lisp.stop();
  }

  /** One unfinished search must not hide the others, so after a failure each runs alone. */
  async solve(job: Job, results: Results): Promise<void> {
    if (await this.#attempt(job, results)) return;
    for (const algorithm of job.algorithms) {
      const isDone = job.algorithms.length > 1 && (await this.#attempt({ ...job, algorithms: [algorithm] }, results));
      if (!isDone) results.failed.push(algorithm);
    }
  }

  /** False if it ended in an error. */
  async #attempt(job: Job, results: Results): Promise<boolean> {
    if (results.wasStopped) return true;
    try {
      const solution = await this.#lisp.ask("solve", job, (event) => {
        if (event.kind === "message") results.note(event.message);
        else if (event.kind === "output") this.#host.showEvent(event);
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
      if (error instanceof Stopped) return (results.wasStopped = true);
      const message = reasonOf(error);
      results.note({ severity: "error", message, text: `error: ${message}`, help: null, place: null, fix: null, frames: [] });
      return false;
    }
  }
}
