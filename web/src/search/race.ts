/**
 * Several searches of one problem, each in an interpreter of its own.
 *
 * They run in turn in one worker. When one is slow, the rest go on in another worker, so that a search
 * that never ends hides nothing.
 */

import type { Lisp } from "../lisp";
import type { LispEvent, Place, Search } from "../protocol";
import type { SearchHost } from "./host";
import { Results, Solver } from "./solver";

const TICK_MILLISECONDS = 250;
/** A search that has run for so many ticks is slow, and is asked where it is. */
const SLOW_TICKS = 6;

export class Entrant {
  readonly job: Search;
  readonly results = new Results();
  state: "waiting" | "running" | "paused" | "ended" = "waiting";
  /** How long it has run, outside the debugger. */
  ticks = 0;
  /** How many nodes it had entered when it was last seen, and where it was. */
  entered: number | null = null;
  place: Place | null = null;

  constructor(job: Search) {
    this.job = job;
  }

  get name(): string {
    return `${this.job.algorithms.join()}${this.job.isOwn ? "" : " (bundled)"}`;
  }

  get seconds(): number {
    return Math.floor((this.ticks * TICK_MILLISECONDS) / 1000);
  }

  get isSlow(): boolean {
    return this.ticks >= SLOW_TICKS;
  }

  follow(event: LispEvent): void {
    if (event.kind === "location") [this.entered, this.place] = [event.entered, event.place ?? this.place];
    if (event.kind === "stop") [this.state, this.place] = ["paused", event.stop.place];
    if (event.kind === "resumed") this.state = "running";
  }
}

export interface Spectator {
  /** Called when a search has ended. */
  finished(): void;
  /** Called several times a second. */
  progressed(): void;
}

export class Race {
  readonly entrants: Entrant[];
  #host: SearchHost;
  #spectator: Spectator;
  #running = new Map<Entrant, Solver>();
  #isCalledOff = false;

  constructor(host: SearchHost, jobs: Search[], spectator: Spectator) {
    [this.#host, this.#spectator] = [host, spectator];
    this.entrants = jobs.map((job) => new Entrant(job));
  }

  /** The interpreters that are at work. */
  get lisps(): Lisp[] {
    return [...this.#running.values()].map(({ lisp }) => lisp);
  }

  /** Resolves when every search has ended. The worker of `solver` is kept, and any others are not. */
  async run(solver: Solver): Promise<void> {
    const lanes = [this.#runLane(solver)];
    const timer = setInterval(() => {
      this.#tick();
      if (!this.#next() || ![...this.#running.keys()].every(({ state, isSlow }) => state === "running" && isSlow)) return;
      const extra = new Solver(this.#host);
      lanes.push(this.#runLane(extra).finally(() => extra.lisp.terminate()));
    }, TICK_MILLISECONDS);
    // This also waits for the lanes that are added meanwhile.
    for (const lane of lanes) await lane;
    clearInterval(timer);
  }

  /** Ends each search where it is, and starts no more. */
  interrupt(): void {
    this.#isCalledOff = true;
    for (const lisp of this.lisps) lisp.interrupt();
  }

  cancel(): void {
    this.#isCalledOff = true;
    for (const lisp of this.lisps) lisp.terminate();
  }

  #next(): Entrant | undefined {
    return this.#isCalledOff ? undefined : this.entrants.find(({ state }) => state === "waiting");
  }

  #tick(): void {
    for (const [entrant, { lisp }] of this.#running) {
      if (entrant.state === "running" && ++entrant.ticks % SLOW_TICKS === 0) lisp.tell({ kind: "locate" });
    }
    this.#spectator.progressed();
  }

  async #runLane(solver: Solver): Promise<void> {
    for (let entrant = this.#next(); entrant; entrant = this.#next()) {
      const current = entrant;
      current.state = "running";
      this.#running.set(current, solver);
      await solver.solve({ ...current.job, breakpoints: this.#host.breakpoints() }, current.results, (event) => current.follow(event));
      current.state = "ended";
      this.#running.delete(current);
      // Whoever ends one search in the debugger does not want the next to stop there.
      this.#isCalledOff ||= current.results.wasStopped;
      this.#spectator.finished();
    }
  }
}
