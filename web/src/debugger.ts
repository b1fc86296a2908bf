/** The debugger's panel. It shows one stopped program at a time; any others wait their turn. */

import { button, element } from "./dom";
import type { Lisp } from "./lisp";
import type { Command, DebuggerEvent, LispEvent, Motion, Place, Stop } from "./protocol";
import { mountUnfinished, type Viewer } from "./search/viewer";
import { Variables } from "./variables";

/** A step that takes less than this does not make the panel flicker. */
const LINGER_MILLISECONDS = 250;

const MOTIONS: { motion: Motion; label: string; key: string; about: string }[] = [
  { motion: "continue", label: "Continue", key: "F5", about: "Go on" },
  { motion: "step", label: "Step", key: "F11", about: "Go to the next operation, into a call too" },
  { motion: "next", label: "Next", key: "F10", about: "Go to the next operation of this frame" },
  { motion: "out", label: "Out", key: "Shift+F11", about: "Go on until this frame has returned" },
];

const HEADINGS: Record<Stop["reason"], string> = {
  breakpoint: "At a breakpoint",
  break: "At a break",
  step: "After a step",
  pause: "Paused",
  error: "At an error",
  over: "After an error",
};

export interface DebuggerHost {
  /** Marks a form in the editor, or takes the mark off. */
  mark(place: Place | null): void;
  /** Called when the panel opens, and when it closes. */
  toggled(isOpen: boolean): void;
}

export function isForDebugger(event: LispEvent): event is DebuggerEvent {
  return ["stop", "frame", "parts", "resumed"].includes(event.kind);
}

export class Debugger {
  #panel: HTMLElement;
  #host: DebuggerHost;
  /** The first is the one that is showing. */
  #stopped: { lisp: Lisp; stop: Stop }[] = [];
  #viewer: Viewer | null = null;
  #closing = 0;

  #heading = element("span", { class: "spring", role: "status" });
  #motions = MOTIONS.map(({ motion, label, key, about }) =>
    button(label, () => this.#command({ kind: "go", motion }), { title: `${about} (${key})`, "aria-keyshortcuts": key }),
  );
  #frames = element("div", { class: "frames", role: "group", "aria-label": "Frames" });
  #variables = new Variables((handle) => this.#command({ kind: "open", handle }));
  #picture = element("div", { class: "picture" });

  constructor(panel: HTMLElement, host: DebuggerHost) {
    [this.#panel, this.#host] = [panel, host];
    const end = button("End", () => this.lisp?.interrupt(), { title: "End the program, and keep its definitions" });
    panel.append(
      element("div", { class: "bar" }, this.#heading, ...this.#motions, end),
      element("div", { class: "views" }, this.#frames, this.#variables.element, this.#picture),
    );
    addEventListener("keydown", (event) => this.#press(event));
  }

  /** The interpreter whose stop is showing. */
  get lisp(): Lisp | undefined {
    return this.#stopped[0]?.lisp;
  }

  /** Evaluates in the selected frame, or obeys a colon command. */
  respond(text: string): void {
    this.#command({ kind: "respond", text });
  }

  hear(lisp: Lisp, event: DebuggerEvent): void {
    const isShowing = lisp === this.lisp;
    if (event.kind === "stop") {
      if (this.#stopped.push({ lisp, stop: event.stop }) === 1) this.#show(event.stop);
    } else if (event.kind === "resumed") {
      this.#stopped = this.#stopped.filter((each) => each.lisp !== lisp);
      if (isShowing) this.#showNext();
    } else if (isShowing && event.kind === "frame") {
      this.#select(event.number);
      this.#variables.show(event.locals, event.globals);
    } else if (isShowing && event.kind === "parts") {
      this.#variables.receive(event.handle, event.parts);
    }
  }

  #command(command: Command): void {
    this.lisp?.tell({ kind: "debug", command });
  }

  #press(event: KeyboardEvent): void {
    const pressed = MOTIONS.find(({ key }) => key === (event.shiftKey ? "Shift+" : "") + event.key);
    if (!pressed || this.#panel.hidden || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    this.#command({ kind: "go", motion: pressed.motion });
  }

  #showNext(): void {
    const [next] = this.#stopped;
    if (next) {
      this.#show(next.stop);
      this.#command({ kind: "select", frame: 0 });
      return;
    }
    this.#host.mark(null);
    this.#panel.ariaBusy = "true";
    this.#closing = window.setTimeout(() => {
      this.#panel.hidden = true;
      this.#host.toggled(false);
    }, LINGER_MILLISECONDS);
  }

  #show({ reason, message, place, frames, picture }: Stop): void {
    clearTimeout(this.#closing);
    const wasOpen = !this.#panel.hidden;
    [this.#panel.hidden, this.#panel.ariaBusy] = [false, "false"];
    const where = place ? `, ${place.file}:${place.line}` : "";
    const hasOwnWords = reason === "break" || reason === "error" || reason === "over";
    this.#heading.textContent = this.#heading.title = HEADINGS[reason] + where + (hasOwnWords ? `: ${message}` : "");
    for (const motion of this.#motions) motion.disabled = reason === "over";
    const rows = frames.map(({ text, place }, frame) => {
      const row = button("", () => this.#command({ kind: "select", frame }), { title: text });
      row.append(element("code", {}, text), element("span", { class: "muted" }, place ? `${place.file}:${place.line}` : ""));
      return row;
    });
    this.#frames.replaceChildren(...rows);
    this.#viewer?.destroy();
    this.#picture.hidden = !picture;
    this.#viewer = picture && mountUnfinished(this.#picture, picture);
    if (!wasOpen) this.#host.toggled(true);
  }

  #select(number: number): void {
    const stop = this.#stopped[0]?.stop;
    [...this.#frames.children].forEach((row, frame) => row.setAttribute("aria-current", String(frame === number)));
    this.#host.mark((number === 0 ? stop?.place : null) ?? stop?.frames[number]?.place ?? null);
  }
}
