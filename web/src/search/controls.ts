/** Controls that the panel's pages share. */

import { button, element } from "../dom";
import type { Lisp } from "../lisp";

export function bar(...controls: (Node | string)[]): HTMLElement {
  return element("div", { class: "search-bar" }, ...controls);
}

export function menu(label: string, choices: Record<string, string>, onChange: () => void): HTMLSelectElement {
  const options = Object.entries(choices).map(([value, text]) => element("option", { value }, text));
  const select = element("select", { "aria-label": label }, ...options);
  select.addEventListener("change", onChange);
  return select;
}

export function tick(label: string, isTicked: boolean, onChange: (isTicked: boolean) => void): HTMLElement {
  const box = element("input", { type: "checkbox" });
  box.checked = isTicked;
  box.addEventListener("change", () => onChange(box.checked));
  return element("label", { class: "search-tick" }, box, label);
}

/** Buttons of which one is pressed, at first the first. */
export function choice<Name extends string>(label: string, names: Name[], choose: (name: Name) => void): HTMLElement {
  const buttons = names.map((name, index) =>
    button(
      name,
      () => {
        buttons.forEach((each, other) => each.setAttribute("aria-pressed", `${other === index}`));
        choose(name);
      },
      { "aria-pressed": `${index === 0}` },
    ),
  );
  return element("div", { class: "search-choice", role: "group", "aria-label": label }, ...buttons);
}

export const ARROWS: Record<string, [across: number, down: number] | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** A button that starts a task, and is its Stop until it ends. */
export class Runner {
  readonly button: HTMLButtonElement;
  readonly status = element("span", { class: "search-status muted", role: "status" });
  #label: string;
  #cancel: () => void;
  #current: object | null = null;

  /** `stop` ends the task and lets it say where it was. `cancel` ends it at once, for a new one. */
  constructor(label: string, start: () => void, stop: () => void, cancel: () => void) {
    this.#label = label;
    this.#cancel = cancel;
    this.button = button(label, () => (this.#current ? stop() : start()), { class: "primary search-run" });
  }

  /** Ends any earlier task. The result is null if a later one has taken this one's place. */
  async run<Result>(output: HTMLElement, task: (isCurrent: () => boolean) => Promise<Result>): Promise<Result | null> {
    this.#cancel();
    const own = (this.#current = {});
    const began = performance.now();
    this.button.textContent = "Stop";
    this.status.textContent = "Searching…";
    output.setAttribute("aria-busy", "true");
    const result = await task(() => own === this.#current);
    if (own !== this.#current) return null;
    this.#current = null;
    this.button.textContent = this.#label;
    this.status.textContent = `${((performance.now() - began) / 1000).toFixed(2)} s`;
    output.setAttribute("aria-busy", "false");
    return result;
  }
}

/** A page that shows one project's results, and is replaced when another is opened. */
export interface ProjectPage {
  element: HTMLElement;
  /** The interpreters that run its searches. */
  lisps(): Lisp[];
  filesChanged(): void;
  /** After this it changes no project, even if something that it waited for arrives. */
  close(): void;
}

/** Calls `act` whenever `target` comes into view. */
export function whenShown(target: HTMLElement, act: () => void): void {
  new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && act()).observe(target);
}
