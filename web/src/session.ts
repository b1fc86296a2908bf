/** Run, Stop and the REPL's inputs, with what they print. */

import type { Console } from "./console";
import { type Debugger, isForDebugger } from "./debugger";
import { button, element, reasonOf } from "./dom";
import { CAN_WAIT } from "./instance";
import { Crashed, Lisp, Terminated } from "./lisp";
import type { Breakpoints, Ending, LispEvent, Project } from "./protocol";

const DEFINITIONS_GONE = "Your files are as you left them. Run loads their definitions again.";
const NOT_RUN = "Your files have not been run yet. Run loads their definitions.";
const names = new Intl.ListFormat("en-GB");

export interface SessionHost {
  project(): Project;
  breakpoints(): Breakpoints;
  /** Called when the program starts, waits, goes on or ends. */
  changed(): void;
  /** Called when it prints. */
  printed(): void;
}

export class Session {
  readonly lisp = new Lisp();
  #console: Console;
  #debugger: Debugger;
  #host: SessionHost;
  /** What was entered while the program ran. As in a terminal, it goes to whatever reads next. */
  #typedAhead: string[] = [];
  /** Counts the new starts, each of which ends the news of the old one. */
  #starts = 0;
  /** The offer to look at the last error's frames, which only that error has. */
  #offer: HTMLElement | null = null;
  /** Whether the next error is to say that this project has not been run. */
  #owesRunHint = true;

  constructor(console: Console, debuggerPanel: Debugger, host: SessionHost) {
    [this.#console, this.#debugger, this.#host] = [console, debuggerPanel, host];
  }

  /** Forgets the definitions, and clears the console. */
  reset(): void {
    this.#starts++;
    this.#typedAhead = [];
    this.#owesRunHint = true;
    this.lisp.terminate();
    this.#console.clear();
  }

  async run(showing: string): Promise<void> {
    this.#starts++;
    this.#typedAhead = [];
    if (this.lisp.isBusy) this.lisp.terminate();
    this.#console.clear();
    const began = performance.now();
    const request = { project: this.#host.project(), showing, breakpoints: this.#host.breakpoints() };
    if ((await this.#follow(this.lisp.ask("run", request, (event) => this.#hear(event)))) === "done") {
      this.#console.write("note", `Finished in ${((performance.now() - began) / 1000).toFixed(2)} s. Try your functions below.`);
    }
    this.#takeTypedAhead();
  }

  stop(): void {
    this.#typedAhead = [];
    this.lisp.pause();
  }

  /** Takes what was entered at the REPL: an answer, an input for the debugger, or forms. */
  enter(text: string): void {
    if (this.lisp.isReading) {
      this.#console.write("standard", `${text}\n`);
      this.give(`${text}\n`);
    } else if (this.#debugger.lisp) {
      this.#echo("debug> ", text);
      this.#debugger.respond(text);
    } else if (this.lisp.isBusy) {
      this.#typedAhead.push(text);
    } else {
      void this.#evaluate(text);
    }
  }

  /** Gives the program some input. An empty text is its end. */
  give(text: string): void {
    this.lisp.tell({ kind: "input", text });
    this.#host.changed();
  }

  #echo(prompt: string, text: string): void {
    this.#console.write("input", prompt + text.replaceAll("\n", `\n${" ".repeat(prompt.length)}`));
  }

  async #evaluate(text: string): Promise<void> {
    this.#echo("> ", text);
    const request = { project: this.#host.project(), text, breakpoints: this.#host.breakpoints() };
    const ending = await this.#follow(this.lisp.ask("evaluate", request, (event) => this.#hear(event)));
    if (ending === "failed" && this.#owesRunHint) {
      this.#owesRunHint = false;
      this.#console.write("note", NOT_RUN);
    }
    this.#takeTypedAhead();
  }

  #takeTypedAhead(): void {
    const text = this.#typedAhead.shift();
    if (text !== undefined) this.enter(text);
  }

  #hear(event: LispEvent): void {
    if (isForDebugger(event)) {
      this.#debugger.hear(this.lisp, event);
    } else if (event.kind === "loading") {
      this.#owesRunHint = false;
      this.#console.write("input", `rlisp ${event.files.join(" ")}`);
    } else if (event.kind === "outdated") {
      this.#noteOutdated(event.files);
    } else if (event.kind === "output" || event.kind === "message") {
      this.#console.show(event);
      this.#host.printed();
      if (event.kind === "message" && event.message.frames.length > 0 && CAN_WAIT) this.#offerDebugger();
      return;
    }
    if (event.kind === "waiting" || event.kind === "frame") this.#takeTypedAhead();
    this.#host.changed();
  }

  #noteOutdated(files: string[]): void {
    const verb = files.length > 1 ? "have" : "has";
    this.#console.write("note", `${names.format(files)} ${verb} changed, and this uses the old code. Run loads the new.`);
  }

  #offerDebugger(): void {
    this.#offer?.replaceChildren();
    const open = button("Open these frames in the debugger", () => this.enter(":debug"), { class: "link" });
    this.#offer = element("div", { class: "offer" }, open);
    this.#console.append(this.#offer);
  }

  /** Resolves to null if the request was refused, or its worker ended. */
  async #follow(work: Promise<Ending>): Promise<Ending | null> {
    const start = this.#starts;
    this.#host.changed();
    try {
      const ending = await work;
      if (ending === "quit") this.#console.write("note", "The program quit.");
      if (ending === "stopped") this.#console.write("note", "Stopped. The definitions are kept.");
      return ending;
    } catch (error) {
      if (start === this.#starts) this.#console.write("note", describeFailure(error));
      return null;
    } finally {
      this.#host.changed();
    }
  }
}

function describeFailure(error: unknown): string {
  if (error instanceof Terminated) return `Stopped. ${DEFINITIONS_GONE}`;
  if (error instanceof Crashed) return `The interpreter failed (${error.message}). ${DEFINITIONS_GONE}`;
  return reasonOf(error);
}
