/** "Check my work": the grader's progress, and then its feedback. */

import { button, element, reasonOf } from "./dom";
import { placeIn } from "./edits";
import { isSameProject } from "./files";
import { Lisp, Terminated } from "./lisp";
import { renderReport, type Reveal } from "./message";
import type { Files, Mark, Project } from "./protocol";

/** Makes links of the places in some feedback. */
type Linker = (text: string) => (Node | string)[];

const PLACE = /([^\s:()"'`]+):(\d+)(?::(\d+))?/g;

const points = (score: number): string => String(Math.round(score * 100) / 100);

/** The marker names a file from the program's folder, which `files` may have above it. */
function linker(files: Files, reveal: Reveal): Linker {
  const names = Object.keys(files).sort((a, b) => a.length - b.length);
  return (text) => {
    const parts: (Node | string)[] = [];
    let end = 0;
    for (const { 0: label, 1: named, 2: line, 3: column = "1", index } of text.matchAll(PLACE)) {
      const file = names.find((name) => `/${name}`.endsWith(`/${named}`));
      if (file === undefined) continue;
      const place = placeIn(file, files[file] ?? "", Number(line), Number(column));
      parts.push(text.slice(end, index), button(label, () => reveal(place), { class: "link" }));
      end = index + label.length;
    }
    return [...parts, text.slice(end)];
  };
}

function renderTest({ name, passed, score, maxScore, output }: Mark["tests"][number], link: Linker): HTMLElement {
  const summary = element(
    "summary",
    {},
    element("span", { class: "verdict", role: "img", "aria-label": passed ? "Passed" : "Failed" }, passed ? "✓" : "✗"),
    element("span", { class: "spring" }, name),
    element("span", { class: "muted" }, score < 0 ? points(score) : `${points(score)} / ${points(maxScore)}`),
  );
  const feedback = renderReport(output.trimEnd() || (passed ? "Passed." : "Failed."), link);
  return element("details", passed ? { class: "test passed" } : { class: "test", open: "" }, summary, feedback);
}

function renderMark({ score, maxScore, tests, breach, notes }: Mark, link: Linker): HTMLElement[] {
  const rule = breach && { name: "the rule on operators", passed: false, score: -breach.points, maxScore: 0, output: breach.text };
  const passed = tests.filter((test) => test.passed).length;
  return [
    element("h2", { role: "status" }, `${points(score)} of ${points(maxScore)}`),
    element("p", { class: "muted" }, `${passed} of ${tests.length} public tests passed. Your instructor may run others too.`),
    ...notes.map((note) => element("p", {}, ...link(note))),
    ...[...(rule ? [rule] : []), ...tests].map((test) => renderTest(test, link)),
  ];
}

export class Marks {
  #panel: HTMLElement;
  #lisp = new Lisp();
  #reveal: Reveal;
  #marked: Project | null = null;
  #outdated = element("p", { class: "message warning", hidden: "" }, "Your files have changed since this check.");
  #introduction: Node[];

  constructor(panel: HTMLElement, reveal: Reveal) {
    [this.#panel, this.#reveal, this.#introduction] = [panel, reveal, [...panel.childNodes]];
  }

  get isBusy(): boolean {
    return this.#lisp.isBusy;
  }

  stop(): void {
    this.#lisp.terminate();
  }

  clear(): void {
    this.stop();
    this.#marked = null;
    this.#panel.replaceChildren(...this.#introduction);
  }

  compareWith(project: Project): void {
    if (this.#marked) this.#outdated.hidden = isSameProject(project, this.#marked);
  }

  async grade(project: Project): Promise<void> {
    this.stop();
    [this.#marked, this.#outdated.hidden] = [project, true];
    const label = element("p", { class: "muted" }, "Starting the tests…");
    const bar = element("progress", { "aria-label": "Tests run" });
    // A check that a newer one has replaced writes into an element that is no longer shown.
    const result = element("div", {}, element("h2", {}, "Checking…"), label, bar);
    this.#panel.replaceChildren(this.#outdated, result);
    try {
      const mark = await this.#lisp.ask("grade", { project }, (event) => {
        if (event.kind === "progress") [label.textContent, bar.max, bar.value] = [event.label, event.total, event.done];
      });
      result.replaceChildren(...renderMark(mark, linker(project.files, this.#reveal)));
    } catch (error) {
      const reason = error instanceof Terminated ? "Stopped." : `The check did not finish. ${reasonOf(error)}`;
      result.replaceChildren(element("p", { role: "status" }, reason));
    }
  }
}
