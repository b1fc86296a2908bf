/** "Check my work": the grader's progress, and then its feedback. */

import { element, reasonOf } from "./dom";
import { Lisp, Stopped } from "./lisp";
import type { Files, Mark } from "./protocol";

const points = (score: number): string => String(Math.round(score * 100) / 100);

function renderTest({ name, passed, score, maxScore, output }: Mark["tests"][number]): HTMLElement {
  const summary = element(
    "summary",
    {},
    element("span", { class: "verdict", role: "img", "aria-label": passed ? "Passed" : "Failed" }, passed ? "✓" : "✗"),
    element("span", { class: "spring" }, name),
    element("span", { class: "muted" }, `${points(score)} / ${points(maxScore)}`),
  );
  const feedback = element("pre", {}, output.trimEnd() || (passed ? "Passed." : "Failed."));
  return element("details", passed ? { class: "test passed" } : { class: "test", open: "" }, summary, feedback);
}

function renderMark({ score, maxScore, tests, notes }: Mark): HTMLElement[] {
  const passed = tests.filter((test) => test.passed).length;
  return [
    element("h2", { role: "status" }, `${points(score)} of ${points(maxScore)}`),
    element("p", { class: "muted" }, `${passed} of ${tests.length} public tests passed. Your instructor may run others too.`),
    ...notes.map((note) => element("p", {}, note)),
    ...tests.map(renderTest),
  ];
}

export class Marks {
  #panel: HTMLElement;
  #lisp = new Lisp();
  #marked = "";
  #outdated = element("p", { class: "message warning", hidden: "" }, "Your files have changed since this check.");
  #introduction: Node[];

  constructor(panel: HTMLElement) {
    [this.#panel, this.#introduction] = [panel, [...panel.childNodes]];
  }

  get isBusy(): boolean {
    return this.#lisp.isBusy;
  }

  stop(): void {
    this.#lisp.stop();
  }

  clear(): void {
    this.stop();
    this.#marked = "";
    this.#panel.replaceChildren(...this.#introduction);
  }

  compareWith(files: Files): void {
    if (this.#marked) this.#outdated.hidden = JSON.stringify(files) === this.#marked;
  }

  async grade(files: Files): Promise<void> {
    this.stop();
    [this.#marked, this.#outdated.hidden] = [JSON.stringify(files), true];
    const label = element("p", { class: "muted" }, "Starting the tests…");
    const bar = element("progress", { "aria-label": "Tests run" });
    // A check that a newer one has replaced writes into an element that is no longer shown.
    const result = element("div", {}, element("h2", {}, "Checking…"), label, bar);
    this.#panel.replaceChildren(this.#outdated, result);
    try {
      const mark = await this.#lisp.ask("grade", { files }, (event) => {
        if (event.kind === "progress") [label.textContent, bar.max, bar.value] = [event.label, event.total, event.done];
      });
      result.replaceChildren(...renderMark(mark));
    } catch (error) {
      const reason = error instanceof Stopped ? "Stopped." : `The check did not finish. ${reasonOf(error)}`;
      result.replaceChildren(element("p", { role: "status" }, reason));
    }
  }
}
